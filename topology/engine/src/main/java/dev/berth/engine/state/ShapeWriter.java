package dev.berth.engine.state;

import java.util.List;
import java.util.function.Predicate;

/** Transitions after which a job's tasks fit other nodes than before. */
public final class ShapeWriter {
  private final Pool pool;
  private final BacklogWriter backlog;
  private final ReservationWriter reservations;
  private final InstanceWriter instances;

  ShapeWriter(
      Pool pool, BacklogWriter backlog, ReservationWriter reservations, InstanceWriter instances) {
    this.pool = pool;
    this.backlog = backlog;
    this.reservations = reservations;
    this.instances = instances;
  }

  /** A command that nobody vouches for has had a say in what the job runs. */
  public void distrust(Job job) {
    if (job.verified()) {
      job.stored.setVerified(false);
      reshape(job);
    }
  }

  /**
   * Gives the live jobs of some queues those queues' new constraints, and returns them. Shapes are
   * derived, so however many jobs there are, none has to be stored again.
   */
  public List<Job> reconfine(Predicate<Queue> changed) {
    List<Job> jobs =
        pool.jobs.values().stream()
            .filter(job -> !job.ended() && changed.test(job.queue()))
            .sorted(Job.BY_ID)
            .toList();
    jobs.forEach(this::replaceShapes);
    return jobs;
  }

  /** Takes the job's waiting work out of the backlog, until its rules next run. */
  void withdraw(Job job) {
    reservations.releaseIf(kept -> kept.job() == job);
    for (Variant variant : job.variants) {
      backlog.leaveLine(variant);
      backlog.setWaiting(variant, null);
    }
  }

  /** Works the job's shapes out anew, as for a queue that it has just entered. */
  public void reshape(Job job) {
    replaceShapes(job);
    pool.changes.touch(job);
  }

  private void replaceShapes(Job job) {
    withdraw(job);
    for (Variant variant : job.variants) {
      Shape before = variant.shape;
      variant.shape = pool.templates.takeShape(job, variant.template);
      pool.templates.release(before);
    }
    instances.dropClaims(
        job,
        instance ->
            instance.claim != null
                && !instance.claim.variant().shape.matches(instance.claim.node()));
    if (job.service()) {
      // Whether they must move depends on the shape.
      job.instances.forEachObject(
          job.instances.running.copy(), instance -> instances.change(instance, () -> {}));
    }
  }
}
