package dev.berth.engine.preemption;

import dev.berth.engine.resources.Resources;
import dev.berth.engine.state.Attempt;
import dev.berth.engine.state.Pool;
import dev.berth.engine.work.Bound;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Completes the plans for one request with victims from anywhere under a queue at its maximum. */
final class FullQueue {

  private static final int WORK_PER_CANDIDATE = 5;

  private final Pool pool;
  private final PreemptionRound round;
  private @Nullable List<Attempt> candidates;

  FullQueue(Pool pool, PreemptionRound round) {
    this.pool = pool;
    this.round = round;
  }

  /** Adds victims until every maximum admits the request, or returns false. */
  boolean complete(Eviction plan, Resources request) {
    if (plan.lackInQueues(request) != null) {
      if (candidates == null) {
        candidates = plan.candidates(pool.cluster.nodes());
      }
      int compared = pool.bounds.of(Bound.FULL_QUEUE_VICTIMS);
      List<Attempt> first = candidates.subList(0, Math.min(compared, candidates.size()));
      Victims victims = choose(plan, first, request);
      if (victims == null && candidates.size() > compared) {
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

  private @Nullable Victims choose(Eviction plan, List<Attempt> among, Resources request) {
    round.work += (long) WORK_PER_CANDIDATE * among.size();
    return Victims.choose(plan, among, () -> plan.lackInQueues(request), 1);
  }
}
