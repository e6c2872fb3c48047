package dev.berth.engine.updates;

import static java.util.Objects.requireNonNull;

import dev.berth.avro.StopCause;
import dev.berth.avro.UpdatePolicy;
import dev.berth.engine.jobs.Attempts;
import dev.berth.engine.state.Attempt;
import dev.berth.engine.state.Instance;
import dev.berth.engine.state.Job;
import dev.berth.engine.state.Rollout;
import dev.berth.engine.state.Time;
import dev.berth.engine.state.Writers;
import dev.berth.schemas.spec.Ids;

/**
 * Ends the time in which an instance has two attempts. The old one stops once its replacement has
 * passed its watch. If the replacement is gone first, for any cause, the old one simply stays.
 */
public final class Surges {
  private final Writers write;
  private final Attempts attempts;

  public Surges(Writers write, Attempts attempts) {
    this.write = write;
    this.attempts = attempts;
  }

  /** Returns when the next watch ends. */
  public long advance(Job job) {
    long wakeMs = Time.NEVER;
    Ids ids = job.instances.outgoing();
    for (int id = ids.first(); id >= 0; id = ids.next(id + 1)) {
      Instance instance = job.instances.get(id);
      Attempt old = requireNonNull(instance.outgoing());
      Attempt replacement = instance.attempt();
      if (replacement != null) {
        wakeMs = Math.min(wakeMs, watch(old, replacement));
      } else if (instance.claim() == null) {
        write.rollouts.changeAgain(instance);
        write.attempts.reinstate(old);
      }
    }
    return wakeMs;
  }

  private long watch(Attempt old, Attempt replacement) {
    if (!replacement.stopping() && replacement.misplaced()) {
      attempts.stop(replacement, StopCause.DRAINED, Drains.whyItMoves(replacement.node));
    }
    if (!replacement.available()) {
      return Time.NEVER;
    }
    Rollout rollout = old.job().rollout();
    boolean updating = rollout != null && rollout.judges(replacement);
    UpdatePolicy policy =
        rollout != null && updating ? rollout.policy() : Updates.policyOf(old.job().spec());
    long passedMs = replacement.healthySinceMs() + policy.getWatchMs();
    if (passedMs > write.state().nowMs()) {
      return passedMs;
    }
    if (updating) {
      attempts.stop(old, StopCause.UPDATED, "replaced by version " + replacement.variant.version);
    } else {
      attempts.stop(old, StopCause.DRAINED, "moved to " + replacement.node.name);
    }
    return Time.NEVER;
  }
}
