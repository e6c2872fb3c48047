package dev.berth.engine.queues;

import dev.berth.avro.JobSpec;
import dev.berth.avro.QueueRoute;
import dev.berth.engine.state.JobSpecs;
import dev.berth.engine.state.Pool;
import dev.berth.schemas.spec.Specs;

/** Gives a queue to a job that names none. */
public final class Routes {
  private Routes() {}

  public static String queueOf(Pool pool, JobSpec job, String user) {
    if (!Specs.namesQueue(job)) {
      for (QueueRoute route : pool.spec().getRoutes()) {
        if ((route.getUser() == null || route.getUser().equals(user))
            && (route.getGroup() == null || pool.groupsOf(user).contains(route.getGroup()))
            && job.getLabels().entrySet().containsAll(route.getLabel().entrySet())) {
          return route.getQueue();
        }
      }
    }
    return job.getQueue();
  }

  /** The job in that queue, which is the same record if it is there already. */
  public static JobSpec into(String queue, JobSpec job) {
    if (job.getQueue().equals(queue)) {
      return job;
    }
    JobSpec moved = JobSpecs.copy(job);
    moved.setQueue(queue);
    return moved;
  }
}
