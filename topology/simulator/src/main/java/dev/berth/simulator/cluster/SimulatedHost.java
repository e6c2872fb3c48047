package dev.berth.simulator.cluster;

import dev.berth.avro.Command;
import dev.berth.avro.Event;
import dev.berth.avro.JobOutcome;
import dev.berth.avro.Placement;
import dev.berth.avro.Rejection;
import dev.berth.avro.Reply;
import dev.berth.avro.Status;
import dev.berth.engine.Engine;
import dev.berth.engine.io.MemoryStore;
import dev.berth.engine.io.Outputs;
import dev.berth.engine.io.Store;
import dev.berth.engine.state.Origin;
import dev.berth.engine.work.Bounds;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Stands where the topology does: it keeps an engine's stores and reports each call's output. */
public final class SimulatedHost {
  /** Mass work takes some thousands of passes; an engine that asks for this many never stops. */
  private static final int MAX_CALLS = 50_000;

  private final String pool;
  private final Bounds bounds;
  private final Observer observer;
  private final Store state = new MemoryStore();
  private final Store requests = new MemoryStore();
  private Decisions pending = Decisions.growable();
  private Engine engine;
  private long timeMs;

  public SimulatedHost(String pool, Bounds bounds, Observer observer) {
    this.bounds = bounds;
    this.pool = pool;
    this.observer = observer;
    this.engine = Engine.open(pool, state, requests, new Collector(), bounds);
  }

  /** For its read-only views. */
  public Engine engine() {
    return engine;
  }

  public void apply(Command command, long timeMs) {
    this.timeMs = timeMs;
    call(
        command,
        () -> {
          engine.apply(
              command, Messages.isVerified(command) ? Origin.GATEWAY : Origin.SHARED, timeMs);
          return false;
        });
  }

  public void passUntilDone() {
    repeat("pass", engine::pass);
    observer.passesEnded(timeMs);
  }

  public void publishAndSave() {
    repeat("status", engine::publishStatus);
    call(
        null,
        () -> {
          engine.save();
          return false;
        });
  }

  /** Drops the engine, and with it whatever it has not saved. */
  public void restart() {
    call(
        null,
        () -> {
          engine = Engine.open(pool, state, requests, new Collector(), bounds);
          return false;
        });
    observer.restarted();
  }

  private void repeat(String what, BooleanSupplier hasMore) {
    for (int calls = 0; call(null, hasMore); calls++) {
      if (calls == MAX_CALLS) {
        throw new SimulationFault("progress", "the engine asks for another " + what + " for ever");
      }
    }
  }

  private boolean call(@Nullable Command command, BooleanSupplier work) {
    boolean more;
    try {
      more = work.getAsBoolean();
    } catch (RuntimeException thrown) {
      throw new SimulationFault(thrown);
    }
    if (!pending.isEmpty()) {
      Decisions decisions = pending;
      pending = Decisions.growable();
      observer.decided(command, timeMs, decisions);
    } else if (command != null) {
      observer.decided(command, timeMs, Decisions.NONE);
    }
    return more;
  }

  private final class Collector implements Outputs {
    @Override
    public void placement(String node, long attemptId, @Nullable Placement placement) {
      pending.orders().add(new Decisions.Order(node, attemptId, placement));
    }

    @Override
    public void reply(Reply reply) {
      pending.replies().add(reply);
    }

    @Override
    public void rejection(Rejection rejection) {
      pending.rejections().add(rejection);
    }

    @Override
    public void outcome(JobOutcome outcome) {
      pending.outcomes().add(outcome);
    }

    @Override
    public void event(Event event) {
      pending.events().add(event);
    }

    @Override
    public void status(String key, @Nullable Status status) {
      pending.statuses().put(key, status);
    }
  }
}
