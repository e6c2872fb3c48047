package dev.berth.engine.state;

import dev.berth.avro.state.StoredPast;
import dev.berth.engine.resources.Resources;
import java.util.List;

/**
 * Transitions of past use. Those who use nothing cost nothing, but for one look in each half-life.
 */
public final class PastWriter {
  /** Time alone reorders waiting work at most this often in a half-life, and once a second. */
  private static final long STEPS_IN_A_HALF_LIFE = 1_024;

  private static final long SHORTEST_STEP_MS = 1_000;

  private final Pool pool;
  private final Shares shares;

  PastWriter(Pool pool) {
    this.pool = pool;
    this.shares = pool.shares;
  }

  /** Brings the order of waiting work up to the time. */
  public void advanceClock() {
    Long halfLifeMs = pool.spec().getHalfLifeMs();
    if (halfLifeMs != null
        && pool.nowMs() - pool.stored.getSharesAtMs()
            >= Math.max(SHORTEST_STEP_MS, halfLifeMs / STEPS_IN_A_HALF_LIFE)) {
      pool.stored.setSharesAtMs(pool.nowMs());
      pool.changes.poolUnsaved = true;
      pool.order.reorderAll();
    }
  }

  /** Call before the job's use changes. */
  void charge(Job job) {
    Long halfLifeMs = pool.spec().getHalfLifeMs();
    if (halfLifeMs != null) {
      advanceClock();
      charge(job.user, halfLifeMs);
      for (UserInQueue above = job.user.parent; above != null; above = above.parent) {
        // A queue that has become a leaf, or has ceased to be one, still counts what runs under it.
        if (above.past != null && above.past.kept) {
          charge(above, halfLifeMs);
        }
      }
      for (Queue queue = job.queue(); queue.parent != null; queue = queue.parent) {
        charge(queue, halfLifeMs);
      }
    }
  }

  private void charge(Account account, long halfLifeMs) {
    Past past = shares.pastOf(account);
    if (past.atMs != pool.nowMs() || !past.kept) {
      past.advanceTo(pool.nowMs(), halfLifeMs);
      if (!past.kept) {
        past.kept = true;
        shares.pasts.put(past.key(), past);
      }
      save(past);
    }
    pool.changes.publish(past);
  }

  private void save(Past past) {
    if (!past.unsaved) {
      past.unsaved = true;
      pool.changes.unsavedPasts.add(past);
    }
  }

  /** Starts to count what runs already, once a pool has got a half-life. */
  public void begin() {

    pool.jobs.values().stream()
        .filter(job -> job.instances.live() > 0)
        .sorted(Job.BY_ID)
        .forEach(this::charge);
  }

  /** Drops and returns what has faded away, or all if the pool has no half-life any more. */
  public List<Past> forgetFaded() {
    Long halfLifeMs = pool.spec().getHalfLifeMs();
    if (shares.pasts.isEmpty()
        || (halfLifeMs != null && pool.nowMs() / halfLifeMs == pool.stored.getSweptInHalfLife())) {
      return List.of();
    }
    List<Past> faded =
        pool.pasts().stream()
            .filter(
                past ->
                    halfLifeMs == null
                        || (Resources.NONE.covers(past.used)
                            && (pool.nowMs() - past.atMs) / halfLifeMs >= Past.FORGOTTEN_AFTER))
            .toList();
    if (halfLifeMs != null) {
      pool.stored.setSweptInHalfLife(pool.nowMs() / halfLifeMs);
      pool.changes.poolUnsaved = true;
    }
    for (Past past : faded) {
      shares.pasts.remove(past.key());
      past.kept = false;
      past.clear();
      save(past);
    }
    pool.order.reorderAll();
    return faded;
  }

  /** The pool's jobs must have been loaded. */
  void restore(StoredPast stored) {
    Past past = Past.of(stored, pool.names);
    past.kept = true;
    shares.pasts.put(past.key(), past);
    Queue queue = pool.queues.get(past.queue);
    Account account = queue == null || past.user == null ? queue : queue.users.get(past.user);
    if (account != null) {
      account.past = past;
      past.used = account.used;
    }
  }
}
