package dev.berth.engine.updates;

import dev.berth.avro.StopCause;
import dev.berth.avro.state.Step;
import dev.berth.engine.jobs.Attempts;
import dev.berth.engine.state.Attempt;
import dev.berth.engine.state.Job;
import dev.berth.engine.state.Writers;
import dev.berth.schemas.spec.IdSet;
import dev.berth.schemas.spec.Ids;

/**
 * Gives a service with {@code everyNode} as many instances as there are nodes for it. Since it may
 * have only one on a node, placing them as any others puts one on each.
 */
public final class EveryNode {
  private final Writers write;
  private final Attempts attempts;

  public EveryNode(Writers write, Attempts attempts) {
    this.write = write;
    this.attempts = attempts;
  }

  public void advance(Job job) {
    if (!job.everyNode()) {
      return;
    }
    int staying = leaveNodes(job);
    int missing =
        job.base().get(0).shape().matchingNodes(write.state().cluster)
            + staying
            - job.instances.ids().size();
    if (job.verdict() == null && missing > 0) {
      job.instances.forEachObject(write.instances.addFresh(job, missing), write.rollouts::join);
    } else if (job.verdict() == null && missing < 0) {
      removeIdle(job, -missing);
    }
  }

  /**
   * Stops the instances whose nodes are no longer for them. Returns how many stay to the end of a
   * drain.
   */
  private int leaveNodes(Job job) {
    int staying = 0;
    IdSet leaving = new IdSet();
    for (int id : job.instances.toMove().copy().retainAll(job.instances.ids())) {
      Attempt attempt = job.instances.attemptOf(id);
      if (attempt.node.draining()
          && attempt.node.attempts().stream().anyMatch(EveryNode::goesFirst)) {
        staying++;
        if (attempt.instance.inUpdate() && attempt.instance.step() == Step.TO_CHANGE) {
          // Nothing can start on its node, so an update must not wait for it.
          write.rollouts.dropStep(attempt.instance);
        }
      } else {
        attempts.stop(attempt, StopCause.DRAINED, Drains.whyItMoves(attempt.node));
        leaving.add(id);
      }
    }
    remove(job, leaving);
    return staying;
  }

  private static boolean goesFirst(Attempt other) {
    return !other.job().everyNode() && (!other.stopping() || other.leaving());
  }

  private void removeIdle(Job job, int count) {
    Ids ids = job.instances.ids();
    IdSet idle = new IdSet();
    for (int id = ids.end() - 1; id >= 0 && idle.size() < count; id--) {
      idle.set(id, ids.contains(id) && job.instances.get(id).spots().isEmpty());
    }
    remove(job, idle);
  }

  private void remove(Job job, Ids ids) {
    if (!ids.isEmpty()) {
      job.instances.forEachObject(ids, write.rollouts::leave);
      write.instances.exclude(job, ids);
    }
  }
}
