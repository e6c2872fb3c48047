package dev.berth.streams;

import dev.berth.avro.Event;
import dev.berth.avro.JobOutcome;
import dev.berth.avro.Placement;
import dev.berth.avro.Rejection;
import dev.berth.avro.Reply;
import dev.berth.avro.Status;
import dev.berth.engine.io.Outputs;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One engine's outputs. Events are gathered into batches; the rest goes straight to its topic. */
final class PoolOutputs implements Outputs {
  private static final int EVENTS_PER_BATCH = 256;

  private final String pool;
  private final Sinks sinks;
  private final List<Event> events = new ArrayList<>();

  PoolOutputs(String pool, Sinks sinks) {
    this.pool = pool;
    this.sinks = sinks;
  }

  @Override
  public void placement(String node, long attemptId, @Nullable Placement placement) {
    sinks.placement(pool, node, attemptId, placement);
  }

  @Override
  public void reply(Reply reply) {
    sinks.reply(reply);
  }

  @Override
  public void rejection(Rejection rejection) {
    sinks.rejection(rejection);
  }

  @Override
  public void status(String key, @Nullable Status status) {
    sinks.status(pool, key, status);
  }

  @Override
  public void outcome(JobOutcome outcome) {
    sinks.outcome(outcome);
  }

  @Override
  public void event(Event event) {
    events.add(event);
    if (events.size() == EVENTS_PER_BATCH) {
      flush();
    }
  }

  void flush() {
    if (!events.isEmpty()) {
      sinks.events(pool, events);
      events.clear();
    }
  }
}
