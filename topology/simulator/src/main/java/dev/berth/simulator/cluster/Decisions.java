package dev.berth.simulator.cluster;

import dev.berth.avro.Event;
import dev.berth.avro.JobOutcome;
import dev.berth.avro.Placement;
import dev.berth.avro.Rejection;
import dev.berth.avro.Reply;
import dev.berth.avro.Status;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What one call of the engine put on each output topic, in order. */
public record Decisions(
    List<Order> orders,
    List<Event> events,
    List<Reply> replies,
    List<Rejection> rejections,
    List<JobOutcome> outcomes,
    Map<String, @Nullable Status> statuses) {

  static final Decisions NONE =
      new Decisions(List.of(), List.of(), List.of(), List.of(), List.of(), Map.of());

  /** A record of the placements topic. With no placement it is a tombstone. */
  public record Order(String node, long attemptId, @Nullable Placement placement) {
    public boolean isRun() {
      return placement != null && placement.getTask() != null;
    }
  }

  static Decisions growable() {
    return new Decisions(
        new ArrayList<>(),
        new ArrayList<>(),
        new ArrayList<>(),
        new ArrayList<>(),
        new ArrayList<>(),
        new LinkedHashMap<>());
  }

  public boolean isEmpty() {
    return orders.isEmpty()
        && events.isEmpty()
        && replies.isEmpty()
        && rejections.isEmpty()
        && outcomes.isEmpty()
        && statuses.isEmpty();
  }
}
