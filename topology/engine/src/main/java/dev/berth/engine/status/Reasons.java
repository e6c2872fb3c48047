package dev.berth.engine.status;

import static java.util.Objects.requireNonNull;

import dev.berth.avro.Reason;
import dev.berth.avro.Waiting;
import dev.berth.avro.state.Fit;
import dev.berth.engine.jobs.Returns;
import dev.berth.engine.journal.Words;
import dev.berth.engine.model.Instance;
import dev.berth.engine.model.Job;
import dev.berth.engine.model.Pool;
import dev.berth.engine.model.Queue;
import dev.berth.engine.model.Reservation;
import dev.berth.engine.model.Time;
import dev.berth.engine.model.Variant;
import dev.berth.engine.queues.Caps;
import dev.berth.engine.queues.Order;
import dev.berth.engine.search.Satisfiability;
import dev.berth.engine.search.Search;
import dev.berth.engine.updates.Replacements;
import dev.berth.schemas.spec.Codes;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Why a job waits. It is worked out from the pool's state when asked, so it cannot go stale. */
public final class Reasons {
  private final Pool pool;
  private final Order order;
  private final Search search;
  private final Satisfiability satisfiability;

  public Reasons(Pool pool, Order order, Search search, Satisfiability satisfiability) {
    this.pool = pool;
    this.order = order;
    this.search = search;
    this.satisfiability = satisfiability;
  }

  /** The first reason that applies to any waiting instance or to a blocked update, or null. */
  public @Nullable Reason of(Job job) {
    Instance blocked = job.blockedChange();
    if (job.instances.waiting() == 0 && blocked == null) {
      return job.verdict != null || job.spec.getCron() == null || !job.paused()
          ? null
          : pausedReason(job);
    }
    if (job.judged == Fit.UNSATISFIABLE
        || (blocked != null && satisfiability.judge(target(blocked)) == Fit.UNSATISFIABLE)) {
      return Reason.UNSATISFIABLE;
    }
    if (job.paused()) {
      return pausedReason(job);
    }
    if (!job.instances.backingOff.isEmpty()) {
      return Reason.BACKOFF;
    }
    Reason first = blocked == null ? Reason.NO_ROOM : ofChange(blocked);
    for (Variant variant : job.variants) {
      if (variant.inLine || (!variant.ready.isEmpty() && !job.gang.gathering())) {
        Reason reason = of(variant);
        first = reason.compareTo(first) < 0 ? reason : first;
      }
    }
    return first;
  }

  private static Reason pausedReason(Job job) {
    return job.held ? Reason.HELD : Reason.DEPENDENCY;
  }

  private static Variant target(Instance blocked) {
    return requireNonNull(blocked.target);
  }

  private Reason ofChange(Instance blocked) {
    Caps.Block block = Replacements.block(blocked, target(blocked));
    return block != null ? block.reason() : lackOfRoom(target(blocked));
  }

  private Reason of(Variant variant) {
    if (variant.job.atMaxRunning()) {
      return variant.job.instances.expected > 0 ? Reason.NO_ROOM : Reason.JOB_LIMIT;
    }
    Caps.Block block = Caps.block(variant.job, Caps.nextRequest(variant));
    if (block != null && block.reason() != Reason.QUEUE_MAX) {
      return block.reason();
    }
    if (Caps.givesWayTo(pool, order, variant) != null) {
      return Reason.USER_LIMIT;
    }
    return block != null ? block.reason() : lackOfRoom(variant);
  }

  private Reason lackOfRoom(Variant variant) {
    Reservation reservation = pool.reservation;
    boolean keptForOthers =
        (reservation != null && reservation.holder().job != variant.job)
            || pool.claimants.size() > (pool.claimants.contains(variant.job) ? 1 : 0);
    return keptForOthers && search.fitsButForKeptRoom(variant) ? Reason.RESERVED : Reason.NO_ROOM;
  }

  /** The variant that the reason is about. */
  Variant subject(Job job, Reason reason) {
    Instance blocked = job.blockedChange();
    return job.variants.stream()
        .filter(
            v ->
                reason == Reason.UNSATISFIABLE
                    ? v.fit == Fit.UNSATISFIABLE
                    : v.inLine && of(v) == reason)
        .findFirst()
        .or(() -> Optional.ofNullable(blocked).map(Reasons::target))
        .or(() -> job.variants.stream().filter(variant -> variant.waiting).findFirst())
        .or(() -> job.instances.claimed.stream().mapToObj(job::variantOf).findFirst())
        .orElse(job.base.get(0));
  }

  /**
   * The reason with its cause in one line, which has no figure that changes with every placement.
   */
  public @Nullable Waiting describe(Job job) {
    Reason reason = of(job);
    if (reason == null) {
      return null;
    }
    String prefix =
        job.instances.waiting() == 0 && job.blockedChange() != null ? "the update waits: " : "";
    return new Waiting(
        reason, prefix + words(job, reason), Time.orNull(Returns.returnAtMs(pool, job)));
  }

  private String words(Job job, Reason reason) {
    Variant variant = subject(job, reason);
    return switch (reason) {
      case UNSATISFIABLE ->
          (job.judged == Fit.UNSATISFIABLE
                  ? satisfiability.explain(job)
                  : satisfiability.explain(variant))
              .message();
      case HELD -> "held until `berth release " + job.name + "`";
      case DEPENDENCY -> "waits for " + Words.some(conditions(job), 5);
      case BACKOFF -> {
        Instance first = job.instances.backingOff.first();
        yield "instance %d %s, and is backing off"
            .formatted(first.id, requireNonNull(first.last).getMessage());
      }
      case JOB_LIMIT, USER_LIMIT, QUEUE_MAX -> limit(job, variant, reason);
      case RESERVED -> "the room that is free is kept for another job";
      case NO_ROOM, UNKNOWN -> noRoom(job, variant);
    };
  }

  private static List<String> conditions(Job job) {
    return new TreeMap<>(job.awaited)
        .entrySet().stream()
            .map(after -> "the " + Codes.of(after.getValue()) + " of " + after.getKey())
            .toList();
  }

  /** The limit that holds the variant back, if one does. */
  static Caps.@Nullable Block block(Job job, Variant variant) {
    Instance blocked = job.blockedChange();
    return blocked != null && !variant.inLine
        ? Replacements.block(blocked, variant)
        : Caps.block(job, Caps.nextRequest(variant));
  }

  private String limit(Job job, Variant variant, Reason reason) {
    if (reason == Reason.JOB_LIMIT && job.atMaxRunning()) {
      return "it runs its maxRunning of " + Words.count(job.spec.getMaxRunning(), "instance");
    }
    Caps.Block block = block(job, variant);
    if (block == null || block.reason() != reason) {
      return "%s has their share of queue %s, and another user is below theirs"
          .formatted(job.spec.getUser(), job.queue().path);
    }
    Queue queue = block.queue();
    if (reason == Reason.JOB_LIMIT) {
      return "queue %s runs its maxRunningJobs of %d"
          .formatted(queue.path, queue.spec.getMaxRunningJobs());
    }
    return reason == Reason.USER_LIMIT
        ? "%s would pass the userMax of queue %s, %s"
            .formatted(
                job.spec.getUser(), queue.path, Words.amounts(pool.names.write(queue.userMax)))
        : "queue %s would pass its max of %s"
            .formatted(queue.path, Words.amounts(pool.names.write(queue.max)));
  }

  private String noRoom(Job job, Variant variant) {
    if (job.judged == Fit.ONLY_DRAINING) {
      return satisfiability.explain(job).message();
    }
    if (job.instances.expected > 0 && !job.inLine) {
      return "room is kept for it, and will be free when the tasks there have stopped";
    }
    if (job.gang.gathering()) {
      return job.instances.stopping > 0
          ? "the gang starts again when its other members have stopped"
          : "there is no room for "
              + Words.count(job.gang.members().size(), "instance")
              + " together";
    }
    String spread = variant.task().getMaxPer().isEmpty() ? "" : " within its maxPer";
    return "no node has " + Words.amounts(variant.shape().resources()) + " free for it" + spread;
  }
}
