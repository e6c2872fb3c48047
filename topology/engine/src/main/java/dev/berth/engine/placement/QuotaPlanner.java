package dev.berth.engine.placement;

import dev.berth.engine.queues.QueueLimits;
import dev.berth.engine.resources.MutableResources;
import dev.berth.engine.resources.Resources;
import dev.berth.engine.state.Account;
import dev.berth.engine.state.Attempt;
import dev.berth.engine.state.NextStart;
import dev.berth.engine.state.Pool;
import dev.berth.engine.state.Time;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;

/** Works out when the maximums above a job will admit what it wants, by the time limits. */
final class QuotaPlanner {
  private final Pool pool;

  QuotaPlanner(Pool pool) {
    this.pool = pool;
  }

  /** False if services fill its maximums, or if it waits for other jobs to end altogether. */
  boolean possible(NextStart want) {
    return QueueLimits.atMaxRunningJobs(want.job()) == null
        && QueueLimits.overMax(want.job(), want.request(), Account::lasting) == null;
  }

  /** {@link Time#NONE} if that depends on tasks with no time limit. */
  long freeByMs(NextStart want) {
    Resources request = want.request();
    Map<Account, MutableResources> full = new HashMap<>();
    for (Account account : want.job().accounts()) {
      if (!account.admits(account.committed(), request)) {
        full.put(account, account.used().copy().add(account.claimed(), 1));
      }
    }
    long freeMs = pool.nowMs();
    Iterator<Attempt> ending = pool.timers.ending().iterator();
    for (int seen = 0; !full.isEmpty(); seen++) {
      if (!ending.hasNext() || seen == RoomPlanner.HORIZON) {
        return Time.NONE;
      }
      pool.effort.spendOnLayout(1);
      Attempt attempt = ending.next();
      freeMs = attempt.endsByMs();
      for (Account account : attempt.job().accounts()) {
        MutableResources use = full.get(account);
        if (use != null && account.admits(use.add(attempt.request(), -1), request)) {
          full.remove(account);
        }
      }
    }
    return freeMs;
  }
}
