package dev.berth.engine.queues;

import dev.berth.avro.Reason;
import dev.berth.engine.resources.Resources;
import dev.berth.engine.state.Account;
import dev.berth.engine.state.FairOrder;
import dev.berth.engine.state.Job;
import dev.berth.engine.state.Pool;
import dev.berth.engine.state.Queue;
import dev.berth.engine.state.Variant;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The limits of queues and users on what may start. */
public final class QueueLimits {
  /** The limit that an account has reached. */
  public record Block(Reason reason, Account account) {}

  private QueueLimits() {}

  /** The first limit that keeps the variant from adding what it asks for next, or null. */
  public static @Nullable Block block(Variant variant) {
    return block(variant.job, variant.nextRequest());
  }

  public static @Nullable Block block(Job job, Resources request) {
    if (job.instances.occupied() == 0) {
      for (Queue queue = job.queue(); queue != null; queue = queue.parent) {
        Integer max = queue.spec().getMaxRunningJobs();
        if (max != null && queue.runningJobs() >= max) {
          return new Block(Reason.JOB_LIMIT, queue);
        }
      }
    }
    return block(job, request, Account::committed);
  }

  /** The first maximum that the request would pass, when each account stands at {@code use}. */
  public static @Nullable Block block(
      Job job, Resources request, Function<Account, Resources> use) {
    List<Account> accounts = job.accounts();
    for (int i = 0; i < accounts.size(); i++) {
      Account account = accounts.get(i);
      if (!account.max().isNone() && !account.max().admits(use.apply(account), request)) {
        return new Block(account.reasonAtMax(), account);
      }
    }
    return null;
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
