package dev.berth.engine.events;

import dev.berth.engine.state.Attempt;
import dev.berth.engine.state.Node;
import dev.berth.engine.state.Orphan;
import dev.berth.engine.state.Pool;
import dev.berth.engine.work.Bound;
import dev.berth.engine.work.Budget;
import java.util.ArrayDeque;
import java.util.Deque;

/** Writes the placements topic again from the state, a bounded amount at a time. */
public final class PlacementRepeater {
  private record Due(Node node, long attemptId) {}

  private final Pool pool;
  private final Journal journal;
  private final Budget budget;
  private final Deque<Due> due = new ArrayDeque<>();

  public PlacementRepeater(Pool pool, Journal journal) {
    this.pool = pool;
    this.journal = journal;
    this.budget = new Budget(pool.bounds, Bound.REPEATED_PLACEMENTS);
  }

  public void everything() {
    due.clear();
    for (Node node : pool.cluster.nodes()) {
      node.orphans().forEach(orphan -> due.add(new Due(node, orphan.attemptId())));
      node.attempts().forEach(attempt -> due.add(new Due(node, attempt.id)));
    }
  }

  /** Writes each as it is now, and none that has ended. Returns whether more is left. */
  public boolean write() {
    for (budget.refill(); budget.anyLeft() && !due.isEmpty(); budget.spend(1)) {
      Due next = due.remove();
      Attempt attempt = next.node().attempt(next.attemptId());
      Orphan orphan = next.node().orphan(next.attemptId());
      if (attempt != null && attempt.told()) {
        journal.stop(attempt);
      } else if (attempt != null) {
        journal.run(attempt);
        budget.spendBytes(attempt.placementBytes());
      } else if (orphan != null) {
        journal.place(orphan.order());
      }
    }
    return !due.isEmpty();
  }
}
