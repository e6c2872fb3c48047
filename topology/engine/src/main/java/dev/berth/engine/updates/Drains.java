package dev.berth.engine.updates;

import dev.berth.avro.StopCause;
import dev.berth.engine.model.Attempt;
import dev.berth.engine.model.Instance;
import dev.berth.engine.model.Job;
import dev.berth.engine.model.Pool;
import dev.berth.schemas.spec.IdSet;

/** Moves a service's instances off draining nodes, within its {@code maxUnavailable}. */
public final class Drains {
  private final Pool pool;
  private final Replacements replacements;

  public Drains(Pool pool, Replacements replacements) {
    this.pool = pool;
    this.replacements = replacements;
  }

  /** How many of the instances that the job should be running are not healthy. */
  public static int unavailable(Job job) {
    Integer maxRunning = job.spec.getMaxRunning();
    int wanted =
        Math.min(job.instances.ids.size(), maxRunning == null ? Integer.MAX_VALUE : maxRunning);
    return wanted - job.instances.available;
  }

  /** One that is down already may always move. */
  public static boolean mayMove(Attempt attempt) {
    return !attempt.available()
        || unavailable(attempt.job()) < attempt.job().spec.getMaxUnavailable();
  }

  /** Returns whether some instance is left on a draining node. */
  public boolean advance(Job job) {
    IdSet ids = job.instances.onDrainingNodes;
    if (!job.service()) {
      return false;
    }
    for (int id = ids.first(); id >= 0; id = ids.next(id + 1)) {
      Attempt attempt = job.instances.attemptOf(id);
      Instance instance = attempt.instance;
      pool.changes.unpublishedNodes.add(attempt.node);
      if (job.verdict == null
          && !job.paused()
          && job.instances.ids.contains(id)
          && mayMove(attempt)
          && replacements.replace(
              instance, instance.variant, StopCause.DRAINED, attempt.node.name + " is draining")) {
        pool.change(instance, () -> instance.moving = true);
      }
    }
    return !ids.isEmpty();
  }
}
