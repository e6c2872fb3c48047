package dev.berth.simulator.check;

import dev.berth.avro.QueueSpec;
import dev.berth.avro.StopCause;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/**
 * Invariant 5. An event does not name the evictor, so each victim is booked against all the jobs
 * that had the right to evict it. One of those must start once the room is free, unless new input
 * has upset the plan.
 */
final class EvictionRules {
  private static final long PATIENCE_MS = 60_000;
  private static final int MAX_EVICTIONS_WITHOUT_INPUT = 8;

  private record Debt(KnownAttempt victim, List<KnownJob> evictors) {}

  private final Ledger ledger;
  private final List<Debt> debts = new ArrayList<>();
  private final Map<KnownInstance, Integer> evictionsSinceInput = new HashMap<>();

  EvictionRules(Ledger ledger) {
    this.ledger = ledger;
  }

  void evicting(KnownAttempt victim) {
    Rule rule = Rule.EVICTION;
    rule.require(ledger.pool.getPreemptAfterMs() != null, "{} goes, with preemption off", victim);
    QueueSpec queue = ledger.quotas().get(victim.job.queue);
    rule.require(
        queue == null || ledger.nowMs - victim.placedMs >= queue.getMinRunTimeMs(),
        "{} is younger than minRunTime",
        victim);
    List<KnownJob> evictors =
        ledger.jobs.values().stream()
            .filter(job -> wantsRoom(job) && mayEvict(job, victim))
            .toList();
    rule.require(!evictors.isEmpty(), "no waiting job has the right to evict {}", victim);
    debts.add(new Debt(victim, evictors));
    rule.require(
        evictionsSinceInput.merge(victim.instance(), 1, Integer::sum) < MAX_EVICTIONS_WITHOUT_INPUT,
        "the instance of {} is evicted again and again with no new input",
        victim);
  }

  /** The job was placed, or something else became of it. */
  void movedOn(KnownJob job) {
    debts.removeIf(debt -> debt.evictors.contains(job));
  }

  /** A task ended by itself, or a run began: there may be cause for new evictions. */
  void workChanged() {
    evictionsSinceInput.clear();
  }

  /** A command or a change of nodes, either of which may void any plan. */
  void plansUpset() {
    debts.clear();
    workChanged();
  }

  void settled() {
    if (debts.isEmpty()) {
      return;
    }
    List<KnownAttempt> leaving =
        ledger.attempts.values().stream().filter(one -> one.isStopping() || one.ended).toList();
    if (leaving.stream().anyMatch(this::isOverdue)) {
      debts.clear();
    } else if (leaving.isEmpty()) {
      Debt debt = debts.get(0);
      throw Rule.EVICTION.broken(
          "{} has been evicted and has exited, yet none of {} starts", debt.victim, debt.evictors);
    }
  }

  private boolean isOverdue(KnownAttempt leaving) {
    return ledger.nowMs - leaving.stoppedMs >= leaving.task().getStopGraceMs() + PATIENCE_MS;
  }

  private boolean wantsRoom(KnownJob job) {
    return job.end == null
        && !job.cancelled
        && !job.held
        && !job.isSchedule()
        && job.waitsForDependency() != Truth.YES
        && ledger.nowMs - job.submittedMs >= ledger.pool.getPreemptAfterMs()
        && (job.isService()
            || job.instances.values().stream().anyMatch(one -> one.current == null));
  }

  private boolean mayEvict(KnownJob evictor, KnownAttempt victim) {
    if (evictor.queue.equals(victim.job.queue)) {
      int ahead = evictor.spec.getPriority() - victim.job.spec.getPriority();
      return victim.job.isPreemptible()
          && (ahead > 0 || (ahead == 0 && yieldsForShare(evictor, victim)));
    }
    QueueSpec own = ledger.quotas().get(evictor.queue);
    if (own != null
        && ledger.quotas().line(evictor.queue).stream().allMatch(q -> q.getGuarantee() == null)) {
      return false;
    }
    return ledger.quotas().line(victim.job.queue).stream()
        .filter(queue -> !evictor.isUnder(queue.getPath()))
        .allMatch(queue -> queue.getPreemptible() && keepsGuarantee(queue, victim));
  }

  /** The victim's user must be left with something. */
  private boolean yieldsForShare(KnownJob evictor, KnownAttempt victim) {
    QueueSpec queue = ledger.quotas().get(evictor.queue);
    Predicate<KnownAttempt> kept =
        other ->
            other != victim
                && other.job.queue.equals(evictor.queue)
                && other.job.user.equals(victim.job.user);
    boolean allowed =
        queue == null
            || ledger.quotas().line(evictor.queue).stream().anyMatch(QueueSpec::getPreemptForUsers);
    return allowed
        && !evictor.user.equals(victim.job.user)
        && (!ledger.used(kept).isEmpty()
            || ledger.jobs.values().stream()
                .anyMatch(job -> job.isService() && job.user.equals(victim.job.user)));
  }

  /** A victim that has been given up on may never exit, so its room counts as used again. */
  private boolean keepsGuarantee(QueueSpec queue, KnownAttempt victim) {
    Map<String, Long> left =
        ledger.used(
            other ->
                other != victim
                    && (other.stopCause != StopCause.PREEMPTED
                        || other.nodeWasLost
                        || isOverdue(other))
                    && other.job.isUnder(queue.getPath()));
    Map<String, Double> guarantee = ledger.quotas().guarantee(queue);
    return guarantee.isEmpty()
        || guarantee.entrySet().stream()
            .anyMatch(owed -> left.getOrDefault(owed.getKey(), 0L) + 1 > owed.getValue());
  }
}
