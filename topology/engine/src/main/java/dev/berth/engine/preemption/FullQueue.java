package dev.berth.engine.preemption;

import dev.berth.engine.model.Attempt;
import dev.berth.engine.model.Pool;
import dev.berth.engine.resources.Tally;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Completes the plans for one request with victims from anywhere under a queue at its maximum. */
final class FullQueue {
  /** Those behind so many in the order of going are looked at only if these do not suffice. */
  private static final int COMPARED = 20_000;

  private static final int WORK_PER_CANDIDATE = 5;

  private final Pool pool;
  private final Round round;
  private @Nullable List<Attempt> candidates;

  FullQueue(Pool pool, Round round) {
    this.pool = pool;
    this.round = round;
  }

  /** Adds victims until every maximum admits the request, or returns false. */
  boolean complete(Eviction plan, Tally request) {
    if (plan.lackInQueues(request) != null) {
      if (candidates == null) {
        candidates = plan.candidates(pool.cluster.nodes.values());
      }
      List<Attempt> first = candidates.subList(0, Math.min(COMPARED, candidates.size()));
      Victims victims = choose(plan, first, request);
      if (victims == null && candidates.size() > COMPARED) {
        victims = choose(plan, candidates, request);
      }
      if (victims == null) {
        return false;
      }
      victims.addTo(plan);
    }
    plan.spareNeedless(request);
    return true;
  }

  private @Nullable Victims choose(Eviction plan, List<Attempt> among, Tally request) {
    round.work += (long) WORK_PER_CANDIDATE * among.size();
    return Victims.choose(plan, among, () -> plan.lackInQueues(request), 1);
  }
}
