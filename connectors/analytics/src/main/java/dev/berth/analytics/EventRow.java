package dev.berth.analytics;

import dev.berth.avro.Event;
import dev.berth.schemas.spec.Codes;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericRecord;
import org.jspecify.annotations.Nullable;

/** An event as the tables see it, with the scheduler's own numbers. */
record EventRow(Event event, String kind, @Nullable GenericRecord detail) {
  /** The field of an event that is set, and the {@code kind} that its row gets. */
  private static final List<Kind> KINDS =
      List.of(
          new Kind("placed", "attempt-placed"),
          new Kind("running", "attempt-running"),
          new Kind("attemptEnded", "attempt-ended"),
          new Kind("stopping", "attempt-stopping"),
          new Kind("submitted", "job-submitted"),
          new Kind("waiting", "job-waiting"),
          new Kind("changed", "job-changed"),
          new Kind("update", "job-update"),
          new Kind("ended", "job-ended"),
          new Kind("nodeChanged", "node-changed"),
          new Kind("configured", "pool-configured"),
          new Kind("rejected", "rejected"));

  /** Avro's JSON, with enums as the codes that they are everywhere else. */
  private static final GenericData JSON =
      new GenericData() {
        @Override
        protected void toString(
            Object datum, StringBuilder json, IdentityHashMap<Object, Object> seen) {
          super.toString(datum instanceof Enum<?> symbol ? Codes.of(symbol) : datum, json, seen);
        }
      };

  private record Kind(String field, String name) {}

  static Map<String, Schema> schemasByKind() {
    return KINDS.stream()
        .collect(
            Collectors.toMap(
                Kind::name, kind -> Event.getClassSchema().getField(kind.field()).schema()));
  }

  static EventRow of(Event event) {
    for (Kind kind : KINDS) {
      if (event.get(kind.field()) instanceof GenericRecord detail) {
        return new EventRow(event, kind.name(), detail);
      }
    }
    return new EventRow(event, "unknown", null);
  }

  @Nullable Long attemptId() {
    return detail != null && detail.hasField("attemptId") ? (Long) detail.get("attemptId") : null;
  }

  String json() {
    return detail == null ? "{}" : JSON.toString(detail);
  }
}
