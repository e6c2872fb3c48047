package dev.berth.engine.queues;

import dev.berth.avro.Reason;
import dev.berth.engine.resources.Resources;
import dev.berth.engine.state.Account;
import dev.berth.engine.state.FairOrder;
import dev.berth.engine.state.Gang;
import dev.berth.engine.state.Instance;
import dev.berth.engine.state.Job;
import dev.berth.engine.state.NextStart;
import dev.berth.engine.state.Pool;
import dev.berth.engine.state.Queue;
import dev.berth.engine.state.Reservation;
import dev.berth.engine.state.Time;
import dev.berth.engine.state.Variant;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The limits of queues and users on what may start. */
public final class QueueLimits {
  /** The limit that an account has reached, or whose rest is reserved. */
  public record Block(Reason reason, Account account) {}

  private QueueLimits() {}

  /** The first limit that holds back the variant's next instance or gang, or null. */
  public static @Nullable Block block(Pool pool, Variant variant) {
    return variant.job.queue().limited() ? block(pool, NextStart.of(variant)) : null;
  }

  public static @Nullable Block block(Pool pool, NextStart want) {
    Job job = want.job();
    Instance replaced = want.vacated();
    Block block = atMaxRunningJobs(job);
    if (block == null && replaced == null) {
      block = overMax(job, want.request(), Account::committed);
    } else if (block == null && replaced != null) {
      Resources held = replaced.held();
      block = overMax(job, want.variant().request(), a -> a.committed().copy().add(held, -1));
    }
    return block != null ? block : reserved(pool, want, want.request());
  }

  /** Null if the job runs already, or its queues have a place for one more that does. */
  public static @Nullable Block atMaxRunningJobs(Job job) {
    for (Queue queue = job.queue(); queue != null; queue = queue.parent) {
      if (job.instances.occupied() == 0 && jobPlaces(queue) <= 0) {
        return new Block(Reason.JOB_LIMIT, queue);
      }
    }
    return null;
  }

  private static int jobPlaces(Queue queue) {
    Integer max = queue.spec().getMaxRunningJobs();
    return max == null ? Integer.MAX_VALUE : max - queue.runningJobs();
  }

  /** The first maximum that the request would pass, when each account stands at {@code use}. */
  public static @Nullable Block overMax(
      Job job, Resources request, Function<Account, Resources> use) {
    List<Account> accounts = job.accounts();
    for (int i = 0; i < accounts.size(); i++) {
      Account account = accounts.get(i);
      if (!account.max().isNone() && !account.admits(use.apply(account), request)) {
        return new Block(account.reasonAtMax(), account);
      }
    }
    return null;
  }

  /** The first account in which this much would take what is reserved for another job, or null. */
  public static @Nullable Block reserved(Pool pool, NextStart want, Resources request) {
    for (Account account : want.job().accounts()) {
      Reservation kept = account.reservation();
      if (kept != null
          && crowds(account, want.job(), request, kept.want())
          && !mayPass(pool, want, kept)) {
        return new Block(Reason.RESERVED, account);
      }
    }
    return null;
  }

  private static boolean mayPass(Pool pool, NextStart want, Reservation kept) {
    Job job = want.job();
    Job holder = kept.job();
    if (job == holder
        || want.variant().outranks(kept.holder())
        || (want.replaced() == null && endsBy(want, pool.nowMs()) <= lentUntilMs(pool, kept))) {
      return true;
    }
    // Two jobs that each hold what the other needs would wait for ever, so the older goes first.
    if (job.id < holder.id
        && job.accounts().stream()
            .map(Account::reservation)
            .anyMatch(own -> own != null && own.job() == job)) {
      return true;
    }
    Queue entitled = entitled(job, want.request());
    return entitled != null
        && !entitled.contains(holder.queue())
        && entitled(holder, kept.want().request()) == null;
  }

  /** Quota may be held for ever by a task with no limit, so brief tasks are let in meanwhile. */
  private static long lentUntilMs(Pool pool, Reservation kept) {
    return kept.startMs() == Time.NEVER
        ? pool.nowMs() + pool.spec().getReserveAfterMs()
        : kept.startMs();
  }

  private static long endsBy(NextStart want, long nowMs) {
    Gang gang = want.job().gatheringGang();
    return gang == null ? want.variant().shape().endsBy(nowMs) : gang.endsBy(nowMs);
  }

  /** Whether starting the one would leave the account too little for the other. */
  public static boolean crowds(Account account, NextStart starter, NextStart other) {
    return crowds(account, starter.job(), starter.request(), other);
  }

  private static boolean crowds(Account account, Job job, Resources request, NextStart other) {
    if (account instanceof Queue queue
        && jobPlaces(queue) <= 1
        && job.instances.occupied() == 0
        && other.job().instances.occupied() == 0) {
      return true;
    }
    if (account.max().isNone()) {
      return false;
    }
    Resources excess =
        account.max().excess(account.committed().copy().add(request, 1), other.request());
    return IntStream.range(0, excess.size()).anyMatch(r -> excess.get(r) > 0 && request.get(r) > 0);
  }

  /** The queue whose guarantee the job stays within if it gets the request, or null. */
  public static @Nullable Queue entitled(Job job, Resources request) {
    Queue queue = guaranteed(job.queue());
    return queue.guarantee().concerns(request)
            && queue.guarantee().holds(queue.settled().add(request, 1))
        ? queue
        : null;
  }

  /** A leaf with no guarantee of its own shares that of the nearest queue above it. */
  public static Queue guaranteed(Queue leaf) {
    Queue queue = leaf;
    while (queue.parent != null && queue.guarantee().isNone()) {
      queue = queue.parent;
    }
    return queue;
  }

  /** Whether the variant's user has reached their share of its queue. */
  private static boolean atShare(Pool pool, Variant variant) {
    Queue queue = variant.job.queue();
    int percent = queue.spec().getMinUserPercent();
    if (percent >= 100 || queue.activeUsers().size() < 2) {
      return false;
    }
    Resources whole =
        queue.used().copy().add(variant.nextRequest(), 1).raiseTo(queue.guarantee().amounts());
    double part = Math.max(1.0 / queue.activeUsers().size(), percent / 100.0);
    Resources capacity = pool.cluster.capacity();
    // The margin lets a third of a queue count as a third.
    return variant.job.user().used().dominantShare(capacity)
        >= whole.dominantShare(capacity) * part * (1 - 1e-12);
  }

  /** The first variant of a user below their share, if this one's user has reached theirs. */
  public static @Nullable Variant givesWayTo(Pool pool, FairOrder order, Variant variant) {
    if (!atShare(pool, variant)) {
      return null;
    }
    Job job = variant.job;
    return order.firstIn(
        job.queue(), other -> other.job.user() != job.user() && !atShare(pool, other));
  }
}
