package dev.berth.engine.queues;

import dev.berth.avro.Reason;
import dev.berth.engine.model.Account;
import dev.berth.engine.model.Job;
import dev.berth.engine.model.Member;
import dev.berth.engine.model.Pool;
import dev.berth.engine.model.Queue;
import dev.berth.engine.model.Variant;
import dev.berth.engine.resources.Bound;
import dev.berth.engine.resources.Tally;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The limits of queues and users on what may start. */
public final class Caps {
  /** A limit of {@code queue} that {@code account}, the queue's or a user's, has reached. */
  public record Block(Reason reason, Queue queue, Account account) {}

  private Caps() {}

  /** What a variant in line asks for next: one instance, or its gang's minimum. */
  public static Tally nextRequest(Variant variant) {
    return variant.job.gang.gathering() ? variant.job.gang.total() : variant.request();
  }

  /** The first limit that keeps the job from adding the request, or null. */
  public static @Nullable Block block(Job job, Tally request) {
    if (job.instances.occupied == 0) {
      for (Queue queue = job.queue(); queue != null; queue = queue.parent) {
        Integer max = queue.spec.getMaxRunningJobs();
        if (max != null && queue.runningJobs >= max) {
          return new Block(Reason.JOB_LIMIT, queue, queue);
        }
      }
    }
    return block(job, request, Account::committed);
  }

  /** The first maximum that the request would pass, when each account stands at {@code use}. */
  public static @Nullable Block block(Job job, Tally request, Function<Account, Tally> use) {
    for (Member member = job.member; member != null; member = member.parent) {
      Bound max = member.queue.userMax;
      if (!max.isNone() && !max.admits(use.apply(member), request)) {
        return new Block(Reason.USER_LIMIT, member.queue, member);
      }
    }
    for (Queue queue = job.queue(); queue != null; queue = queue.parent) {
      if (!queue.max.isNone() && !queue.max.admits(use.apply(queue), request)) {
        return new Block(Reason.QUEUE_MAX, queue, queue);
      }
    }
    return null;
  }

  /** Whether the variant's user has reached their share of its queue. */
  public static boolean atShare(Pool pool, Variant variant) {
    Queue queue = variant.job.queue();
    int percent = queue.spec.getMinUserPercent();
    if (percent >= 100 || queue.activeMembers.size() < 2) {
      return false;
    }
    Tally whole = queue.used.copy().add(nextRequest(variant), 1);
    whole.raiseTo(queue.guarantee.amounts());
    double part = Math.max(1.0 / queue.activeMembers.size(), percent / 100.0);
    Tally capacity = pool.cluster.capacity;
    // The margin lets a third of a queue count as a third.
    return variant.job.member.used.dominantShare(capacity)
        >= whole.dominantShare(capacity) * part * (1 - 1e-12);
  }

  /** The first variant of a user below their share, if this one's user has reached theirs. */
  public static @Nullable Variant givesWayTo(Pool pool, Order order, Variant variant) {
    if (!atShare(pool, variant)) {
      return null;
    }
    Member member = variant.job.member;
    return order.firstIn(
        member.queue, other -> other.job.member != member && !atShare(pool, other));
  }
}
