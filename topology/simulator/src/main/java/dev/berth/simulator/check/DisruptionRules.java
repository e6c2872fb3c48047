package dev.berth.simulator.check;

import static java.util.Objects.requireNonNullElse;

import java.util.List;

/**
 * Invariant 10. An update, a restart or a move stops a healthy instance only while the service has
 * fewer down than its limit, whatever took them down.
 */
final class DisruptionRules {
  private DisruptionRules() {}

  /** For an update or a restart. {@code maxFailures} allows for so many more. */
  static void updating(KnownAttempt attempt, int batch, int maxFailures) {
    require(attempt, Math.max(batch, attempt.job.spec.getMaxUnavailable()) + maxFailures);
  }

  static void moving(KnownAttempt attempt) {
    require(attempt, attempt.job.spec.getMaxUnavailable());
  }

  private static void require(KnownAttempt attempt, int limit) {
    KnownJob job = attempt.job;
    List<KnownInstance> members =
        job.instances.values().stream()
            .filter(one -> !one.possible.absent())
            .filter(one -> !job.spec.getEveryNode() || one.current != null)
            .toList();
    int wanted =
        Math.min(members.size(), requireNonNullElse(job.spec.getMaxRunning(), Integer.MAX_VALUE));
    long up = members.stream().filter(one -> one.endpoint() != null).count();
    Rule.DISRUPTION.require(
        !job.isService() || !attempt.serves() || wanted - up < limit,
        "{} is stopped while {} of {} instances are up, and at most {} may be down",
        attempt,
        up,
        wanted,
        limit);
  }
}
