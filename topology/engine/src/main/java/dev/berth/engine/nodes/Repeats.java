package dev.berth.engine.nodes;

import dev.berth.engine.jobs.Tasks;
import dev.berth.engine.journal.Journal;
import dev.berth.engine.model.Attempt;
import dev.berth.engine.model.Node;
import dev.berth.engine.model.Orphan;
import dev.berth.engine.model.Pool;
import java.util.ArrayDeque;
import java.util.Deque;

/** Writes the placements topic again from the state, a bounded amount at a time. */
public final class Repeats {
  private static final int BUDGET = 1_000;

  /** A gang member's placement costs one more for so many peers. */
  private static final int PEERS_PER_UNIT = 64;

  private record Due(Node node, long attemptId) {}

  private final Pool pool;
  private final Journal journal;
  private final Tasks tasks;
  private final Deque<Due> due = new ArrayDeque<>();

  public Repeats(Pool pool, Journal journal, Tasks tasks) {
    this.pool = pool;
    this.journal = journal;
    this.tasks = tasks;
  }

  public void everything() {
    due.clear();
    for (Node node : pool.cluster.nodes.values()) {
      node.orphans.keySet().forEach(id -> due.add(new Due(node, id)));
      node.attempts.keySet().forEach(id -> due.add(new Due(node, id)));
    }
  }

  /** Writes each as it is now, and none that has ended. Returns whether more is left. */
  public boolean write() {
    for (int budget = BUDGET; budget > 0 && !due.isEmpty(); budget--) {
      Due next = due.remove();
      Attempt attempt = next.node().attempts.get(next.attemptId());
      Orphan orphan = next.node().orphans.get(next.attemptId());
      if (attempt != null) {
        tasks.repeat(attempt);
        if (attempt.roster != null) {
          budget -= attempt.roster.peers.getAddresses().size() / PEERS_PER_UNIT;
        }
      } else if (orphan != null) {
        journal.place(orphan.order());
      }
    }
    return !due.isEmpty();
  }
}
