package dev.berth.engine.updates;

import dev.berth.avro.FieldChange;
import dev.berth.avro.JobSpec;
import dev.berth.avro.RejectionCode;
import dev.berth.engine.events.Words;
import dev.berth.engine.jobs.BlankedValues;
import dev.berth.engine.jobs.DependencyCheck;
import dev.berth.engine.jobs.Hosts;
import dev.berth.engine.jobs.JobActions;
import dev.berth.engine.state.Job;
import dev.berth.engine.state.JobSpecs;
import dev.berth.engine.state.Pool;
import dev.berth.engine.state.Shape;
import dev.berth.schemas.files.JobChanges;
import dev.berth.schemas.spec.Codes;
import dev.berth.schemas.spec.IdSet;
import dev.berth.schemas.spec.Refusal;
import dev.berth.schemas.spec.Specs;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What an update may not change. */
final class UpdateCheck {
  private UpdateCheck() {}

  static void check(Pool pool, Job job, JobSpec wanted) {
    noneOpen(job);
    JobSpec present = job.spec();
    unchanged("type", Codes.of(present.getType()), Codes.of(wanted.getType()));
    unchanged("queue", present.getQueue(), wanted.getQueue());
    unchanged(
        "cron",
        present.getCron() == null ? "none" : "a schedule",
        wanted.getCron() == null ? "none" : "a schedule");
    unchanged(
        "everyNode", String.valueOf(present.getEveryNode()), String.valueOf(wanted.getEveryNode()));
    DependencyCheck.checkChange(pool, job, wanted);
    if (!job.service() && job.schedule() == null) {
      checkBatch(pool, job, wanted);
    } else {
      checkStart(job, wanted);
    }
    BlankedValues.check(pool, job, wanted);
    Hosts.checkFree(pool, wanted, present.getUser());
    checkRoute(job, wanted);
    checkSomeNode(pool, job, wanted);
  }

  /** Instances leave the nodes that no longer match at once, so a slip would stop them all. */
  private static void checkSomeNode(Pool pool, Job job, JobSpec wanted) {
    if (job.everyNode()
        && job.base().get(0).shape().matchingNodes(pool.cluster) > 0
        && Shape.matchingNodes(pool, job, wanted.getTask()) == 0) {
      throw new Refusal(
          RejectionCode.UNSATISFIABLE,
          "no node matches the new task, so this would stop every instance; to do that, cancel the job");
    }
  }

  /** The route changes at once, and must still lead to the instances that are replaced later. */
  private static void checkRoute(Job job, JobSpec wanted) {
    if (job.spec().getExpose() == null || wanted.getExpose() == null) {
      return;
    }
    String before = Specs.exposedPort(JobSpecs.shown(job));
    String after = Specs.exposedPort(wanted);
    job.instances.forEachObject(
        job.instances.running(),
        instance -> {
          List<String> ports = instance.variant().task().getPorts();
          if (ports.contains(before) && !ports.contains(after)) {
            throw Refusal.invalid(
                    "instance %d has no port %s, so the route would lose it; add the port in one update, and expose it in the next"
                        .formatted(instance.id, after))
                .under("expose");
          }
        });
  }

  /** A file need not keep a delay that is over. */
  private static void checkStart(Job job, JobSpec wanted) {
    boolean same =
        Objects.equals(job.spec().getDelayMs(), wanted.getDelayMs())
            && Objects.equals(job.spec().getStartAtMs(), wanted.getStartAtMs());
    // A step's delay is that of its later runs.
    boolean step = job.schedule() != null && wanted.getStartAtMs() == null;
    if (!same
        && !step
        && (job.delayed() || wanted.getDelayMs() != null || wanted.getStartAtMs() != null)) {
      throw Refusal.invalid(
          "an update cannot change delay or startAt; cancel the job and submit it again");
    }
  }

  static void noneOpen(Job job) {
    if (job.rollout() != null && job.rollout().open()) {
      throw Refusal.conflict(
          "update %d of %s is still %s; wait for it, or abort it with `berth rollout abort %s`"
              .formatted(
                  job.rollout().number(), job.name, Codes.of(job.rollout().state()), job.name));
    }
  }

  private static void unchanged(String key, String present, String wanted) {
    if (!present.equals(wanted)) {
      throw Refusal.invalid(
          "%s: an update cannot change it from %s to %s; cancel the job and submit it again"
              .formatted(key, present, wanted));
    }
  }

  private static void checkBatch(Pool pool, Job job, JobSpec wanted) {
    JobSpec present = JobSpecs.whole(pool, job);
    JobSpec rest = JobSpecs.normalise(wanted);
    rest.setUser(present.getUser());
    rest.setInstances(present.getInstances());
    rest.setPriority(present.getPriority());
    rest.setAfter(present.getAfter());
    rest.setLabels(present.getLabels());
    rest.setUpdate(present.getUpdate());
    rest.setMaxUnavailable(present.getMaxUnavailable());
    List<String> keys =
        JobChanges.between(present, rest).stream().map(FieldChange::getField).toList();
    if (keys.isEmpty() && !Specs.tasks(present).equals(Specs.tasks(rest))) {
      keys = List.of("its task");
    }
    if (!keys.isEmpty()) {
      throw Refusal.invalid(
          "a live batch job may change only its instances, priority and labels, not %s; `berth set` changes its limits, and anything else needs a new job"
              .formatted(Words.some(keys, 5)));
    }
    if (job.bindingGang() != null && Specs.instances(wanted) != Specs.instances(present)) {
      throw Refusal.invalid("a live gang cannot change its size; cancel it and submit it again");
    }
  }

  /** The ids that the update may touch. Each must be in the old job or the new one. */
  static IdSet scope(Job job, IdSet wanted, @Nullable String only) {
    IdSet all = job.instances.ids().copy().addAll(wanted);
    if (only == null) {
      return all;
    }
    IdSet scope = IdSet.parse(only);
    IdSet unknown = scope.copy().removeAll(all);
    if (scope.isEmpty() || !unknown.isEmpty()) {
      throw Refusal.invalid(
          "only: expected some of %s, found %s"
              .formatted(
                  all.isEmpty() ? "no instances" : Words.instances(all),
                  scope.isEmpty() ? "none" : Words.instances(unknown)));
    }
    JobActions.checkScatter(
        job.instances.ids().copy().removeAll(scope).addAll(wanted.copy().retainAll(scope)));
    return scope;
  }
}
