package dev.berth.simulator.check;

import dev.berth.avro.PastUse;
import dev.berth.schemas.spec.PastUses;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Follows past use of CPU step by step in time, where the engine works it out from each last
 * change.
 */
final class PastRules {
  /** In thousandths of a CPU. The engine forgets what has faded below about this. */
  private static final double TOLERANCE = 1;

  private record Owner(String queue, @Nullable String user) {}

  private final Ledger ledger;
  private final Map<Owner, Double> means = new HashMap<>();

  /** The rules leave open what these count once their queue has become a leaf. */
  private final Set<Owner> inParents = new HashSet<>();

  PastRules(Ledger ledger) {
    this.ledger = ledger;
  }

  /** Call before the ledger's clock moves. */
  void timePasses(long timeMs) {
    Long halfLifeMs = ledger.pool.getHalfLifeMs();
    if (halfLifeMs == null) {
      means.clear();
      return;
    }
    double kept = Math.pow(0.5, (double) (timeMs - ledger.nowMs) / halfLifeMs);
    means.replaceAll((owner, mean) -> mean * kept);
    for (KnownAttempt attempt : ledger.attempts.values()) {
      double gained = attempt.ended ? 0 : attempt.resources.getOrDefault("cpu", 0L) * (1 - kept);
      means.merge(new Owner(attempt.job.queue, attempt.job.user), gained, Double::sum);
      Quotas.paths(attempt.job.queue)
          .forEach(path -> means.merge(new Owner(path, null), gained, Double::sum));
      Quotas.paths(attempt.job.queue).stream()
          .skip(1)
          .forEach(path -> inParents.add(new Owner(path, attempt.job.user)));
    }
  }

  void check(List<PastUse> views) {
    Long halfLifeMs = ledger.pool.getHalfLifeMs();
    if (halfLifeMs == null) {
      Rule.PAST_USE.require(views.isEmpty(), "{} is kept with no halfLife", views);
      return;
    }
    if (ledger.halfLives.size() > 1) {
      // The rules leave open at which rate what was used before a new halfLife has faded.
      return;
    }
    Map<Owner, Double> errors = new HashMap<>(means);
    for (PastUse view : views) {
      errors.merge(
          new Owner(view.getQueue(), view.getUser()),
          -PastUses.meanAt(view, ledger.nowMs, halfLifeMs).getOrDefault("cpu", 0.0),
          Double::sum);
    }
    errors.keySet().removeAll(inParents);
    errors.forEach(
        (owner, error) ->
            Rule.PAST_USE.require(
                Math.abs(error) <= TOLERANCE, "that of {} is off by {}", owner, error));
  }
}
