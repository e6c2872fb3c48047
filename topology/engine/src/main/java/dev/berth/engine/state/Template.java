package dev.berth.engine.state;

import dev.berth.avro.TaskSpec;
import dev.berth.schemas.spec.Specs;
import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.Map;
import org.apache.avro.specific.SpecificRecord;
import org.jspecify.annotations.Nullable;

/** A task spec, held and stored once however many jobs use it. */
final class Template {
  final long id;
  final TaskSpec task;

  /** As events and status show it. */
  final TaskSpec shown;

  /** About what the task adds to each of its placements. */
  final long bytes;

  int users;

  /** The shape that it last had, whether that was in a verified job, and in what kind of queue. */
  @Nullable Shape lastShape;

  boolean lastVerified;
  Confinement lastConfinement = Confinement.NONE;

  Template(long id, TaskSpec task) {
    this.id = id;
    this.task = task;

    this.shown = Specs.blanked(task);
    this.bytes = textIn(task);
  }

  private static long textIn(@Nullable Object value) {
    long length = value instanceof String text ? text.length() : 0;
    if (value instanceof ByteBuffer bytes) {
      length = bytes.remaining();
    } else if (value instanceof SpecificRecord record) {
      for (int field = record.getSchema().getFields().size() - 1; field >= 0; field--) {
        length += textIn(record.get(field));
      }
    } else if (value instanceof Map<?, ?> map) {
      length = textIn(map.keySet()) + textIn(map.values());
    } else if (value instanceof Collection<?> items) {
      for (Object item : items) {
        length += textIn(item);
      }
    }
    return length;
  }
}
