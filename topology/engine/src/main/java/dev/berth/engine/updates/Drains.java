package dev.berth.engine.updates;

import dev.berth.avro.StopCause;
import dev.berth.engine.state.Attempt;
import dev.berth.engine.state.Instance;
import dev.berth.engine.state.Job;
import dev.berth.engine.state.Writers;
import dev.berth.schemas.spec.Ids;

/** Moves a service's instances off draining nodes, within its {@code maxUnavailable}. */
public final class Drains {
  private final Writers write;
  private final Replacements replacements;

  public Drains(Writers write, Replacements replacements) {
    this.write = write;
    this.replacements = replacements;
  }

  /** Whether some instance of the job is still to be moved. */
  public static boolean anyLeft(Job job) {
    return job.service() && !job.instances.onDrainingNodes().isEmpty();
  }

  public void advance(Job job) {
    if (!anyLeft(job)) {
      return;
    }
    Ids ids = job.instances.onDrainingNodes();
    for (int id = ids.first(); id >= 0; id = ids.next(id + 1)) {
      Attempt attempt = job.instances.attemptOf(id);
      Instance instance = attempt.instance;
      // The node's status says what holds the move up.
      write.state().changes.publish(attempt.node);
      if (job.verdict() == null
          && !job.paused()
          && job.instances.ids().contains(id)
          && attempt.dispensable()
          && replacements.replace(
              instance,
              instance.variant(),
              StopCause.DRAINED,
              attempt.node.name + " is draining")) {
        write.instances.setMoving(instance, true);
      }
    }
  }
}
