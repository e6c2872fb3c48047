package dev.berth.engine.nodes;

import dev.berth.avro.StopCause;
import dev.berth.avro.Tick;
import dev.berth.engine.events.Journal;
import dev.berth.engine.jobs.Attempts;
import dev.berth.engine.state.Attempt;
import dev.berth.engine.state.Time;
import dev.berth.schemas.spec.Limits;
import java.util.HashMap;
import java.util.Map;

/**
 * Takes attempts away from a node that sends heartbeats but does not read its placements. Such an
 * attempt is first told to stop, and is given up only when that order goes unanswered too, so that
 * a node which wakes up does not launch it beside its replacement.
 *
 * <p>The time of a placement does not say when it reached Kafka, since the scheduler may have been
 * behind. A tick that was sent after it does, so the node's time runs from such a tick, and again
 * after any gap between ticks. Nothing here is stored: a rebuilt engine gives every node that time
 * anew.
 */
public final class UnansweredPlacements {
  private static final long TICK_EVERY_MS = 5_000;

  /** An order that a complete heartbeat should have answered. */
  private static final class Awaited {
    final boolean stop;
    final long sequence;
    long readableSinceMs = Time.NEVER;

    Awaited(boolean stop, long sequence) {
      this.stop = stop;
      this.sequence = sequence;
    }
  }

  private final Journal journal;
  private final Attempts attempts;
  private final Nodes nodes;

  /** Its order decides nothing. */
  private final Map<Attempt, Awaited> orders = new HashMap<>();

  private long tickedMs;

  public UnansweredPlacements(Journal journal, Attempts attempts, Nodes nodes) {
    this.journal = journal;
    this.attempts = attempts;
    this.nodes = nodes;
  }

  public void tick(Tick tick, long timeMs) {
    orders.keySet().removeIf(attempt -> attempt.answered() || attempt.ended());
    for (Awaited order : orders.values()) {
      if (order.readableSinceMs == Time.NEVER
          ? tick.getSequence() >= order.sequence
          : followsGap(timeMs)) {
        order.readableSinceMs = timeMs;
      }
    }
    tickedMs = timeMs;
  }

  public long nextTickMs() {
    return orders.isEmpty() ? Time.NEVER : tickedMs + TICK_EVERY_MS;
  }

  /** A complete heartbeat of this time lacks an attempt that its node has never reported. */
  void omitted(Attempt attempt, long timeMs) {
    Awaited order = orders.get(attempt);
    if (order == null || order.stop != attempt.stopping()) {
      // Giving up comes only after a heartbeat that is past LAUNCH_MS. An agent knows that
      // heartbeat's time, and from then on launches nothing that must never run twice.
      if (timeMs - attempt.placedMs
          >= Limits.LAUNCH_MS - (attempt.stopping() ? 0 : Limits.ANSWER_MS)) {
        orders.put(attempt, new Awaited(attempt.stopping(), journal.sequence()));
      }
    } else if (order.readableSinceMs <= timeMs - Limits.ANSWER_MS && !followsGap(timeMs)) {
      String message = "was not started, as " + attempt.node.name + " does not read its placements";
      nodes.setDeaf(attempt.node, true);
      if (order.stop) {
        nodes.abandon(attempt, message);
      } else {
        attempts.stop(attempt, StopCause.NOT_STARTED, message);
        omitted(attempt, timeMs);
      }
    }
  }

  private boolean followsGap(long timeMs) {
    return timeMs - tickedMs > 2 * TICK_EVERY_MS;
  }
}
