package dev.berth.engine.state;

import dev.berth.schemas.spec.IdSet;
import dev.berth.schemas.spec.Ids;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Transitions of instances: joining and leaving their job, claims, failures and back-off. */
public final class InstanceWriter {
  private static final int REMEMBERED_NODES = 4;

  private final Pool pool;

  InstanceWriter(Pool pool) {
    this.pool = pool;
  }

  /** The one way to change an instance: it keeps the job's sets right and sets the marks. */
  void change(Instance instance, Runnable change) {
    Job job = instance.job;
    boolean wasRunning = job.instances.occupied > 0;
    job.instances.refile(instance, change);
    if (wasRunning != job.instances.occupied > 0) {
      Accounts.countRunning(pool, job, wasRunning ? -1 : 1);
    }
    job.unsavedChunks.add(instance.id / Instances.CHUNK);
    job.unpublishedChunks.add(instance.id / Changes.STATUS_CHUNK);
    pool.changes.touch(job);
  }

  /** The instance with this id, which gets an object now if it has only been a bit in a set. */
  public Instance take(Job job, int id) {
    return job.instances.getOrCreate(id);
  }

  public void include(Job job, Ids ids) {
    job.instances.include(ids);
    publish(job, ids);
  }

  /**
   * Gives a service this many more instances with its own spec, under the lowest ids that are free.
   */
  public Ids addFresh(Job job, int count) {
    IdSet added = new IdSet();
    for (int id = 0; added.size() < count; id++) {
      Instance instance = job.instances.ids.contains(id) ? null : take(job, id);
      if (instance != null && instance.attempt == null) {
        added.add(id);
        change(
            instance,
            () -> {
              instance.variant = job.base.get(0);
              instance.failedOn = List.of();
              instance.leaveUpdate();
              instance.forgive();
            });
      }
    }
    include(job, added);
    return added;
  }

  /** Takes instances out of a job. Their attempts become unwanted. */
  public void exclude(Job job, Ids ids) {
    dropClaims(job, instance -> ids.contains(instance.id));
    job.instances.exclude(ids);
    publish(job, ids);
  }

  private void publish(Job job, Ids ids) {
    job.instances.forEachObject(
        ids, instance -> job.unpublishedChunks.add(instance.id / Changes.STATUS_CHUNK));
    pool.changes.touch(job);
  }

  /** Keeps room for the instance, or with null gives up what was kept. */
  public void setClaim(Instance instance, @Nullable Claim claim) {
    if (instance.claim == null && claim == null) {
      return;
    }
    if (instance.claim != null) {
      Accounts.count(pool, instance.claim, -1);
    }
    change(instance, () -> instance.claim = claim);
    if (claim != null) {
      Accounts.count(pool, claim, 1);
      pool.backlog.claimants.add(instance.job);
    } else if (instance.job.instances.claimed.isEmpty()) {
      pool.backlog.claimants.remove(instance.job);
    }
    pool.reconsider();
  }

  public void dropClaims(Job job, Predicate<Instance> which) {
    job.instances.forEachObject(
        job.instances.claimed,
        instance -> {
          if (which.test(instance)) {
            setClaim(instance, null);
          }
        });
  }

  public void setVariant(Instance instance, Variant next) {
    change(instance, () -> instance.variant = next);
  }

  public void failedOn(Instance instance, Node node) {
    List<String> nodes = new ArrayList<>(instance.failedOn);
    nodes.remove(node.name);
    nodes.add(node.name);
    List<String> kept = nodes.subList(Math.max(0, nodes.size() - REMEMBERED_NODES), nodes.size());
    change(instance, () -> instance.failedOn = List.copyOf(kept));
  }

  /** Counts a failure, after which the instance may have no retry left. */
  public void countFailure(Instance instance, boolean last) {
    change(
        instance,
        () -> {
          instance.failures++;
          instance.failed |= last;
        });
  }

  public void backOff(Instance instance, long untilMs) {
    change(
        instance,
        () -> {
          instance.streak++;
          instance.backoffUntilMs = untilMs;
        });
  }

  public void endBackoff(Instance instance) {
    change(instance, () -> instance.backoffUntilMs = Time.NONE);
    pool.budget.spend(1);
    if (instance.claim != null) {
      pool.reconsider();
    }
  }

  /** It has run for long, so its earlier failures no longer count against it or their nodes. */
  public void endStreak(Instance instance) {
    change(
        instance,
        () -> {
          instance.streak = 0;
          instance.failedOn = List.of();
        });
  }
}
