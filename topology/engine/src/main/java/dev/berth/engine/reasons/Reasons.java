package dev.berth.engine.reasons;

import static java.util.Objects.requireNonNull;

import dev.berth.avro.Reason;
import dev.berth.avro.Waiting;
import dev.berth.avro.state.Fit;
import dev.berth.engine.jobs.UnsatisfiableJobs;
import dev.berth.engine.queues.QueueLimits;
import dev.berth.engine.search.NodeSearch;
import dev.berth.engine.search.Satisfiability;
import dev.berth.engine.state.Instance;
import dev.berth.engine.state.Job;
import dev.berth.engine.state.NextStart;
import dev.berth.engine.state.Pool;
import dev.berth.engine.state.Time;
import dev.berth.engine.state.Variant;
import java.util.Collection;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Why a job waits. It is worked out from the pool's state when asked, so it cannot go stale. */
public final class Reasons {
  /** Every reason why work may not start. Of those that apply to a job, the first is shown. */
  static final List<Reason> IN_ORDER =
      List.of(
          Reason.UNSATISFIABLE,
          Reason.HELD,
          Reason.DELAYED,
          Reason.DEPENDENCY,
          Reason.SERIAL,
          Reason.BACKOFF,
          Reason.JOB_LIMIT,
          Reason.USER_LIMIT,
          Reason.QUEUE_MAX,
          Reason.RESERVED,
          Reason.NO_ROOM);

  private final Pool pool;
  private final NodeSearch search;
  private final Satisfiability satisfiability;
  private final ReasonWords words;

  public Reasons(Pool pool, NodeSearch search, Satisfiability satisfiability) {
    this.pool = pool;
    this.search = search;
    this.satisfiability = satisfiability;
    this.words = new ReasonWords(pool, satisfiability);
  }

  /** The first reason that applies to any waiting instance or to a blocked update, or null. */
  public @Nullable Reason of(Job job) {
    Instance blocked = job.blockedChange();
    boolean pausedCron = job.schedule() != null && job.verdict() == null && job.paused();
    if (job.instances.waiting() == 0 && blocked == null && !pausedCron) {
      return null;
    }
    // What holds for the whole job is cheap to test, and spares the look at limits and room.
    Set<Reason> ofParts = null;
    for (Reason reason : IN_ORDER) {
      boolean applies =
          switch (reason) {
            case UNSATISFIABLE ->
                job.currentFit() == Fit.UNSATISFIABLE
                    || (blocked != null
                        && satisfiability.judge(blocked.target()) == Fit.UNSATISFIABLE);
            case HELD -> job.held();
            case DELAYED -> job.delayed();
            case DEPENDENCY -> job.awaitsEnd() || !job.instances.gated().isEmpty();
            case SERIAL -> job.awaitsTurn();
            case BACKOFF -> job.instances.firstBackingOff() != null;
            case JOB_LIMIT, USER_LIMIT, QUEUE_MAX, RESERVED, NO_ROOM, UNKNOWN -> {
              ofParts = ofParts == null ? ofParts(job, blocked) : ofParts;
              yield ofParts.contains(reason);
            }
          };
      if (applies) {
        return reason;
      }
    }
    return Reason.NO_ROOM;
  }

  private Set<Reason> ofParts(Job job, @Nullable Instance blocked) {
    Set<Reason> found = EnumSet.noneOf(Reason.class);
    if (blocked != null) {
      found.add(ofChange(blocked));
    }
    for (Variant variant : job.variants()) {
      if (variant.inLine() || (!variant.ready().isEmpty() && !job.gathering())) {
        found.add(of(variant));
      }
    }
    return found;
  }

  private Reason ofChange(Instance blocked) {
    if (requireNonNull(blocked.job.rollout()).mustSpare(blocked)) {
      // Where the instances that are down wait themselves, their reason is the one to mend.
      return blocked.job.instances.waiting() > 0 ? Reason.NO_ROOM : Reason.JOB_LIMIT;
    }
    QueueLimits.Block block = QueueLimits.block(pool, new NextStart(blocked.target(), blocked));
    return block != null ? block.reason() : lackOfRoom(blocked.target());
  }

  private Reason of(Variant variant) {
    if (variant.job.atMaxRunning()) {
      return variant.job.instances.expected() > 0 ? Reason.NO_ROOM : Reason.JOB_LIMIT;
    }
    QueueLimits.Block block = QueueLimits.block(pool, variant);
    if (block != null && IN_ORDER.indexOf(block.reason()) <= IN_ORDER.indexOf(Reason.USER_LIMIT)) {
      return block.reason();
    }
    if (QueueLimits.givesWayTo(pool, pool.order, variant) != null) {
      return Reason.USER_LIMIT;
    }
    return block != null ? block.reason() : lackOfRoom(variant);
  }

  private Reason lackOfRoom(Variant variant) {

    Collection<Job> claimants = pool.backlog.claimants();
    boolean keptForOthers =
        pool.reservations().stream().anyMatch(kept -> kept.job() != variant.job)
            || claimants.size() > (claimants.contains(variant.job) ? 1 : 0);
    return keptForOthers && search.fitsButForKeptRoom(variant) ? Reason.RESERVED : Reason.NO_ROOM;
  }

  /** The variant that the reason is about. */
  Variant subject(Job job, Reason reason) {
    return job.variants().stream()
        .filter(
            v ->
                reason == Reason.UNSATISFIABLE
                    ? v.fit() == Fit.UNSATISFIABLE
                    : v.inLine() && of(v) == reason)
        .findFirst()
        .or(() -> Optional.ofNullable(job.blockedChange()).map(Instance::target))
        .or(() -> job.variants().stream().filter(Variant::waiting).findFirst())
        .or(() -> job.instances.claimed().stream().mapToObj(job::variantOf).findFirst())
        .orElse(job.base().get(0));
  }

  /** The reason, with its cause in one line. */
  public @Nullable Waiting describe(Job job) {
    Reason reason = of(job);
    if (reason == null) {
      return null;
    }
    Instance blocked = job.instances.waiting() == 0 ? job.blockedChange() : null;
    String cause = words.of(reason, subject(job, reason));
    return new Waiting(
        reason,
        blocked == null
            ? cause
            : "the update waits: " + cause + ReasonWords.surgeHint(blocked, reason),
        Time.orNull(UnsatisfiableJobs.rejectAtMs(pool, job)));
  }
}
