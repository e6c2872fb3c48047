package dev.berth.engine.model;

import java.util.Set;
import java.util.function.Consumer;

/**
 * Enters attempts and claims in the accounts of their node, queues and user, and takes them out.
 */
public final class Accounts {
  private Accounts() {}

  /** Counts an attempt in, or with -1 out. */
  public static void count(Pool pool, Attempt attempt, int sign) {
    Node node = attempt.node;
    Job job = attempt.job();
    if (sign > 0) {
      node.attempts.put(attempt.id, attempt);
      pool.cluster.take(node, attempt.request(), attempt.devices);
    } else {
      node.attempts.remove(attempt.id);
      pool.cluster.give(node, attempt.request(), attempt.devices);
    }
    forEach(job, account -> account.used.add(attempt.request(), sign));
    job.spread.add(node, sign);
    countOutlook(pool, attempt, sign);
    pool.changes.unpublishedNodes.add(node);
    pool.changes.publish(job.queue());
  }

  /** Changes when or whether a live attempt will end. */
  public static void changeOutlook(Pool pool, Attempt attempt, Runnable change) {
    countOutlook(pool, attempt, -1);
    change.run();
    countOutlook(pool, attempt, 1);
    Node node = attempt.node;
    if (node.draining) {
      pool.changes.unpublishedNodes.add(node);
    }
    if (!node.claims.isEmpty() || !node.reserved.isEmpty()) {
      pool.cluster.freed(node);
    }
  }

  private static void countOutlook(Pool pool, Attempt attempt, int sign) {
    if (!attempt.lasting()) {
      pool.passingAttempts += sign;
      keep(pool.ending, attempt, attempt.endsByMs, sign);
    } else if (sign > 0) {
      attempt.node.lasting.take(attempt.request(), attempt.devices);
    } else {
      attempt.node.lasting.give(attempt.request(), attempt.devices);
      pool.cluster.lastingVersion++;
    }
    keep(pool.deadlines, attempt, attempt.deadlineMs, sign);
    if (attempt.leaving()) {
      forEach(attempt.job(), account -> account.leaving.add(attempt.request(), sign));
    }
  }

  private static void keep(Set<Attempt> timers, Attempt attempt, long timeMs, int sign) {
    if (timeMs != Time.NEVER) {
      if (sign > 0) {
        timers.add(attempt);
      } else {
        timers.remove(attempt);
      }
    }
  }

  /** Counts a claim in, or with -1 out. */
  public static void count(Pool pool, Claim claim, int sign) {
    Node node = claim.node();
    Job job = claim.variant().job;
    if (sign > 0) {
      node.claims.add(claim);
      node.roomChanged();
    } else {
      node.claims.remove(claim);
      pool.cluster.freed(node);
    }
    forEach(
        job,
        account -> {
          account.claimed.add(claim.variant().request(), sign);
          account.claims += sign;
        });
    job.spread.add(node, sign);
    pool.changes.unpublishedNodes.add(node);
  }

  private static void forEach(Job job, Consumer<Account> action) {
    for (Member member = job.member; member != null; member = member.parent) {
      action.accept(member);
    }
    for (Queue queue = job.queue(); queue != null; queue = queue.parent) {
      action.accept(queue);
    }
  }
}
