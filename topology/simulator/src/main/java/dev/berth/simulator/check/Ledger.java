package dev.berth.simulator.check;

import dev.berth.avro.PoolSpec;
import dev.berth.avro.QueueSpec;
import dev.berth.avro.Quota;
import dev.berth.schemas.spec.Constraint;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The checker's own picture of a pool. It keeps no running totals: each sum is taken afresh from
 * the attempts, so it cannot drift the way the engine's accounts might.
 */
final class Ledger {
  final Map<String, KnownNode> nodes = new TreeMap<>();
  final Map<Long, KnownJob> jobs = new LinkedHashMap<>();
  final Map<String, KnownJob> latestByName = new HashMap<>();

  /** Until they have ended and their placement is gone. */
  final Map<Long, KnownAttempt> attempts = new TreeMap<>();

  /**
   * The last settings of every queue that there has been. One that is removed keeps its
   * constraints.
   */
  private final Map<String, QueueSpec> everyQueue = new HashMap<>();

  final Set<Long> halfLives = new HashSet<>();
  PoolSpec pool = PoolSpec.newBuilder().build();
  long nowMs;
  long turns;

  private @Nullable Quotas quotas;

  Quotas quotas() {
    if (quotas == null) {
      Map<String, Long> capacity = new HashMap<>();
      for (KnownNode node : nodes.values()) {
        FreeRoom.add(capacity, node.capacity, node.isLive() ? 1 : 0);
      }
      quotas = new Quotas(pool, capacity);
    }
    return quotas;
  }

  void configure(PoolSpec spec) {
    pool = spec;
    spec.getQueues().forEach(queue -> everyQueue.put(queue.getPath(), queue));
    if (spec.getHalfLifeMs() != null) {
      halfLives.add(spec.getHalfLifeMs());
    }
    poolChanged();
  }

  boolean isIn(String group, String user) {
    return pool.getGroups().getOrDefault(group, List.of()).contains(user);
  }

  /** Whether the node takes work that is as verified as the job, and is one for its queue. */
  boolean admits(KnownNode node, KnownJob job) {
    List<String> owners =
        pool.getQueues().stream()
            .filter(queue -> queue.getDedicated() && confines(queue.getPath(), node))
            .map(QueueSpec::getPath)
            .toList();
    return (job.verified || !node.abilities.contains("verified-only"))
        && confines(job.queue, node)
        && (owners.isEmpty()
            || owners.stream()
                .anyMatch(
                    owner ->
                        job.isUnder(owner)
                            && owners.stream().noneMatch(other -> other.startsWith(owner + "."))));
  }

  private boolean confines(String path, KnownNode node) {
    return Quotas.paths(path).stream()
        .map(everyQueue::get)
        .filter(Objects::nonNull)
        .flatMap(queue -> queue.getConstraints().stream())
        .allMatch(constraint -> Constraint.parse(constraint).matches(node.labels));
  }

  void poolChanged() {
    quotas = null;
  }

  KnownNode node(String name) {
    KnownNode node = nodes.get(name);
    if (node == null) {
      throw Rule.HISTORY.broken("no event has announced the node {}", name);
    }
    return node;
  }

  KnownJob job(@Nullable Long jobId) {
    KnownJob job = jobs.get(jobId);
    if (job == null) {
      throw Rule.HISTORY.broken("no event has announced a job with the id {}", jobId);
    }
    return job;
  }

  /** Those on the node's present incarnation. */
  List<KnownAttempt> attemptsOn(KnownNode node) {
    return attempts.values().stream()
        .filter(attempt -> attempt.node().equals(node.name))
        .filter(attempt -> attempt.placement.getIncarnation().equals(node.incarnation))
        .toList();
  }

  boolean awaitsTurn(KnownJob job) {
    String serial = job.spec.getSerial();
    return serial != null
        && jobs.values().stream()
            .anyMatch(
                other ->
                    other.turn < job.turn
                        && other.end == null
                        && !other.isSchedule()
                        && other.user.equals(job.user)
                        && serial.equals(other.spec.getSerial()));
  }

  FreeRoom room(KnownNode node) {
    return new FreeRoom(node, attemptsOn(node));
  }

  Map<String, Long> used(Predicate<KnownAttempt> counted) {
    Map<String, Long> used = new HashMap<>();
    for (KnownAttempt attempt : attempts.values()) {
      if (!attempt.ended && counted.test(attempt)) {
        FreeRoom.add(used, attempt.resources, 1);
      }
    }
    return used;
  }

  /** Whether the needs would take the job's queue or an ancestor past its {@code max}. */
  Truth overQueueMax(KnownJob job, Map<String, Long> needs, Predicate<KnownAttempt> counted) {
    Truth over = quotas().get(job.queue) == null ? Truth.MAYBE : Truth.NO;
    for (QueueSpec queue : quotas().line(job.queue)) {
      if (queue.getMax() != null) {
        Map<String, Long> used = used(counted.and(other -> other.job.isUnder(queue.getPath())));
        over = over.or(Quotas.exceed(needs, used, quotas().max(queue)));
      }
    }
    return over;
  }

  /** The same of a {@code userMax}, or the {@code groupMax} of one of its user's groups. */
  Truth overUserMax(KnownJob job, Map<String, Long> needs, Predicate<KnownAttempt> counted) {
    Truth over = quotas().get(job.queue) == null ? Truth.MAYBE : Truth.NO;
    for (QueueSpec queue : quotas().line(job.queue)) {
      Predicate<KnownAttempt> under = counted.and(other -> other.job.isUnder(queue.getPath()));
      if (queue.getUserMax() != null) {
        over =
            over.or(
                overPart(
                    job,
                    needs,
                    queue,
                    queue.getUserMax(),
                    under.and(other -> other.job.user.equals(job.user))));
      }
      for (Map.Entry<String, Quota> group : queue.getGroupMax().entrySet()) {
        if (isIn(group.getKey(), job.user)) {
          over =
              over.or(
                  overPart(
                      job,
                      needs,
                      queue,
                      group.getValue(),
                      under.and(other -> isIn(group.getKey(), other.job.user))));
        }
      }
    }
    return over;
  }

  private Truth overPart(
      KnownJob job,
      Map<String, Long> needs,
      QueueSpec queue,
      Quota quota,
      Predicate<KnownAttempt> own) {
    Map<String, Long> used = used(own);
    // A percentage lets in a first instance, or a first gang.
    if (quota.getPercent() != null && used.isEmpty()) {
      return Truth.NO;
    }
    boolean gathers =
        quota.getPercent() != null
            && job.isGang()
            && used(own.and(other -> other.job != job || other.placedMs < nowMs)).isEmpty();
    return Quotas.exceed(needs, used, quotas().part(queue, quota))
        .and(gathers ? Truth.MAYBE : Truth.YES);
  }

  /** Whether {@code maxRunning} or a queue's {@code maxRunningJobs} forbids so many more. */
  Truth atJobLimit(KnownJob job, int more) {
    Truth limited = quotas().get(job.queue) == null ? Truth.MAYBE : Truth.NO;
    Integer maxRunning = job.spec.getMaxRunning();
    if (maxRunning != null && job.instancesWith(any -> true) + more > maxRunning) {
      int running = job.instancesWith(attempt -> !attempt.isStopping());
      limited = limited.or(running + more > maxRunning ? Truth.YES : Truth.MAYBE);
    }
    if (maxRunning != null && job.isService()) {
      // An instance that has crashed may keep its place.
      long places =
          job.instances.values().stream()
              .filter(
                  one ->
                      one.current != null
                          || one.outgoing != null
                          || (one.previous != null && one.previous.crashed))
              .count();
      limited = limited.or(places + more > maxRunning ? Truth.MAYBE : Truth.NO);
    }
    for (QueueSpec queue : quotas().line(job.queue)) {
      if (queue.getMaxRunningJobs() != null && job.live.isEmpty()) {
        long running =
            jobs.values().stream()
                .filter(other -> !other.live.isEmpty() && other.isUnder(queue.getPath()))
                .count();
        limited = limited.or(Truth.of(running >= queue.getMaxRunningJobs()));
      }
    }
    return limited;
  }
}
