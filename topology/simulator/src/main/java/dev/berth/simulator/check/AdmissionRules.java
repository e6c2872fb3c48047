package dev.berth.simulator.check;

import static java.util.Objects.requireNonNullElse;

import dev.berth.avro.JobSpec;
import dev.berth.avro.QueueRoute;
import dev.berth.avro.TaskSpec;
import dev.berth.schemas.spec.Specs;
import java.util.List;
import java.util.Objects;

/** What a pool's routes and a queue's time limits make of a job. */
final class AdmissionRules {
  private final Ledger ledger;

  AdmissionRules(Ledger ledger) {
    this.ledger = ledger;
  }

  /** Checks a new job as it was announced, and enters the limits that its queue has given it. */
  void admitted(KnownJob job, JobSpec announced) {
    String queue = job.cronJob != null ? job.cronJob.queue : routed(job);
    Rule.ADMISSION.require(queue.equals(job.queue), "{} is in {}, not {}", job, job.queue, queue);
    if (job.isService() || job.isSchedule()) {
      return;
    }
    job.limitTo(ledger.quotas().defaultTimeLimitMs(queue));
    List<TaskSpec> tasks = Specs.tasks(announced);
    for (int role = 0; role < tasks.size(); role++) {
      Long limitMs = tasks.get(role).getTimeLimitMs();
      Rule.ADMISSION.require(
          Objects.equals(limitMs, Specs.tasks(job.spec).get(role).getTimeLimitMs()),
          "{} has the limit {}",
          job,
          limitMs);
      Rule.ADMISSION.require(
          requireNonNullElse(limitMs, Long.MAX_VALUE) <= ledger.quotas().maxTimeLimitMs(queue),
          "{} may run for too long",
          job);
    }
  }

  private String routed(KnownJob job) {
    return ledger.pool.getRoutes().stream()
        .filter(route -> !Specs.namesQueue(job.spec))
        .filter(route -> route.getUser() == null || route.getUser().equals(job.user))
        .filter(route -> route.getGroup() == null || ledger.isIn(route.getGroup(), job.user))
        .filter(route -> job.spec.getLabels().entrySet().containsAll(route.getLabel().entrySet()))
        .map(QueueRoute::getQueue)
        .findFirst()
        .orElse(job.spec.getQueue());
  }
}
