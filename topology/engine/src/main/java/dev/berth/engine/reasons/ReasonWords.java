package dev.berth.engine.reasons;

import static java.util.Objects.requireNonNull;

import dev.berth.avro.Condition;
import dev.berth.avro.Reason;
import dev.berth.avro.state.Fit;
import dev.berth.engine.events.Words;
import dev.berth.engine.queues.QueueLimits;
import dev.berth.engine.search.Satisfiability;
import dev.berth.engine.state.Gang;
import dev.berth.engine.state.GroupInQueue;
import dev.berth.engine.state.Instance;
import dev.berth.engine.state.Job;
import dev.berth.engine.state.NextStart;
import dev.berth.engine.state.Pool;
import dev.berth.engine.state.Queue;
import dev.berth.engine.state.Rollout;
import dev.berth.engine.state.Variant;
import dev.berth.schemas.spec.Codes;
import dev.berth.schemas.spec.Text;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A reason's cause in one line, which has no figure that changes with every placement. */
final class ReasonWords {
  private final Pool pool;
  private final Satisfiability satisfiability;

  ReasonWords(Pool pool, Satisfiability satisfiability) {
    this.pool = pool;
    this.satisfiability = satisfiability;
  }

  String of(Reason reason, Variant variant) {
    Job job = variant.job;
    return switch (reason) {
      case UNSATISFIABLE ->
          (job.currentFit() == Fit.UNSATISFIABLE
                  ? satisfiability.explain(job)
                  : satisfiability.explain(variant))
              .message();
      case HELD -> "held until `berth release " + job.name + "`";
      case DELAYED -> "starts no sooner than " + Instant.ofEpochMilli(job.notBeforeMs());
      case SERIAL ->
          "waits for its turn in serial %s, which comes after %s"
              .formatted(
                  Text.quote(job.spec().getSerial()),
                  requireNonNull(pool.serialLines.before(job)).name);
      case DEPENDENCY -> "waits for " + Words.some(conditions(job), 5);
      case BACKOFF -> {
        Instance first = requireNonNull(job.instances.firstBackingOff());
        yield "instance %d %s, and is backing off"
            .formatted(first.id, requireNonNull(first.last()).getMessage());
      }
      case JOB_LIMIT, USER_LIMIT, QUEUE_MAX -> limit(job, variant, reason);
      case RESERVED -> {
        QueueLimits.Block block = block(pool, variant);
        yield block == null || block.reason() != reason
            ? "the room that is free is kept for another job"
            : "what its limits leave of queue %s is kept for another job"
                .formatted(block.account().queue().path);
      }
      case NO_ROOM, UNKNOWN -> noRoom(job, variant);
    };
  }

  private static List<String> conditions(Job job) {
    return new TreeMap<>(job.awaited())
        .entrySet().stream()
            .map(
                after ->
                    "the %s of %s"
                        .formatted(
                            after.getValue() == Condition.EACH
                                ? "same instances"
                                : Codes.of(after.getValue()),
                            after.getKey()))
            .toList();
  }

  /** The limit that holds the variant back, if one does. */
  static QueueLimits.@Nullable Block block(Pool pool, Variant variant) {
    return QueueLimits.block(
        pool, new NextStart(variant, variant.inLine() ? null : variant.job.blockedChange()));
  }

  /** Why the job's update stops no more instances, if that is what holds it up. */
  static @Nullable String tooManyDown(Job job) {
    Rollout rollout = job.rollout();
    Instance blocked = job.blockedChange();
    return rollout == null || blocked == null || !rollout.mustSpare(blocked)
        ? null
        : "%s down already, and batch and maxUnavailable allow %d; mend that, or abort and apply with a higher maxUnavailable"
            .formatted(
                Words.count(Math.max(1, rollout.down()), "instance")
                    + (rollout.down() <= 1 ? " is" : " are"),
                rollout.mostDown());
  }

  private String limit(Job job, Variant variant, Reason reason) {
    String user = job.spec().getUser();
    String down = tooManyDown(job);
    if (reason == Reason.JOB_LIMIT && down != null && job.instances.waiting() == 0) {
      return down;
    }
    if (reason == Reason.JOB_LIMIT && job.atMaxRunning()) {
      return "it runs its maxRunning of " + Words.count(job.spec().getMaxRunning(), "instance");
    }
    QueueLimits.Block block = block(pool, variant);
    if (block == null || block.reason() != reason) {
      return "%s has their share of queue %s, and another user is below theirs"
          .formatted(user, job.queue().path);
    }
    Queue queue = block.account().queue();
    if (reason == Reason.JOB_LIMIT) {
      return "queue %s runs its maxRunningJobs of %d"
          .formatted(queue.path, queue.spec().getMaxRunningJobs());
    }
    String max = Words.amounts(pool.names.write(block.account().max()));
    if (block.account() instanceof GroupInQueue group) {
      return "group %s would pass its groupMax in queue %s, %s"
          .formatted(group.name, queue.path, max);
    }
    return reason == Reason.USER_LIMIT
        ? "%s would pass the userMax of queue %s, %s".formatted(user, queue.path, max)
        : "queue %s would pass its max of %s".formatted(queue.path, max);
  }

  private String noRoom(Job job, Variant variant) {
    if (job.currentFit() == Fit.ONLY_DRAINING) {
      return satisfiability.explain(job).message();
    }
    if (job.instances.expected() > 0 && !job.inLine()) {
      return "room is kept for it, and will be free when the tasks there have stopped";
    }
    Gang gang = job.gatheringGang();
    if (gang != null) {
      return job.instances.stopping() > 0
          ? "the gang starts again when its other members have stopped"
          : "there is no room for " + Words.count(gang.members().size(), "instance") + " together";
    }
    List<Integer> ports = variant.request().ports();
    String needs =
        Words.amounts(variant.shape().resources())
            + (ports.isEmpty()
                ? ""
                : (ports.size() == 1 ? " and port " : " and ports ")
                    + Words.some(ports.stream().map(String::valueOf).toList(), 5));
    if (job.everyNode()) {
      return "a node that is to have an instance has no " + needs + " free for it";
    }
    String spread = variant.maxPer().isEmpty() ? "" : " within its maxPer";
    return "no node has " + needs + " free for it" + spread;
  }

  /**
   * What is added to the cause of a blocked update, if it would not need that room without a surge.
   */
  static String surgeHint(Instance blocked, Reason reason) {
    return blocked.surgesTo(blocked.target())
            && Set.of(Reason.NO_ROOM, Reason.RESERVED, Reason.QUEUE_MAX, Reason.USER_LIMIT)
                .contains(reason)
        ? ", since with surge it runs beside the old attempt; make room, or abort and apply it with surge: 0"
        : "";
  }
}
