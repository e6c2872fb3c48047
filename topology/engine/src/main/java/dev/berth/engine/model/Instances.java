package dev.berth.engine.model;

import static java.util.Objects.requireNonNull;

import dev.berth.schemas.spec.IdSet;
import java.util.Arrays;
import java.util.Comparator;
import java.util.TreeSet;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A job's instances, and sets of them by state. An instance of a batch job that has never started
 * is only a bit in {@link #ids} and in its variant's ready set; it becomes an object on first use.
 */
public final class Instances {
  /** Instances in one stored entry. */
  public static final int CHUNK = 16;

  private static final Comparator<Instance> BY_BACKOFF =
      Comparator.<Instance>comparingLong(instance -> instance.backoffUntilMs)
          .thenComparingInt(instance -> instance.id);

  private final Job job;
  private @Nullable Instance[] objects = new Instance[1];

  // Durable.
  public final IdSet ids = new IdSet();

  // Derived.
  /** Placed and not told to stop. */
  public final IdSet running = new IdSet();

  /** Running, but no longer part of the job. */
  public final IdSet unwanted = new IdSet();

  public final IdSet onDrainingNodes = new IdSet();
  public final IdSet claimed = new IdSet();
  public final IdSet succeeded = new IdSet();
  public final IdSet failed = new IdSet();
  public final TreeSet<Instance> backingOff = new TreeSet<>(BY_BACKOFF);
  public int stopping;
  public int available;
  public int moving;

  /** Waiting with a claim. */
  public int expected;

  /** With an attempt or a claim. */
  public int occupied;

  Instances(Job job) {
    this.job = job;
  }

  public @Nullable Instance find(int id) {
    return id < objects.length ? objects[id] : null;
  }

  public Instance get(int id) {
    Instance instance = find(id);
    if (instance == null) {
      if (id >= objects.length) {
        objects =
            Arrays.copyOf(objects, Math.max(id + 1, Math.min(Math.max(2 * id, CHUNK), ids.end())));
      }
      instance = new Instance(job, id, job.baseVariant(id));
      objects[id] = instance;
    }
    return instance;
  }

  /** One more than the highest id that may have an object. */
  public int extent() {
    return objects.length;
  }

  /** The chunks of this size that hold any object. */
  public IdSet chunks(int size) {
    IdSet chunks = new IdSet();
    for (int id = 0; id < objects.length; id++) {
      if (objects[id] != null) {
        chunks.add(id / size);
        id += size - 1 - id % size;
      }
    }
    return chunks;
  }

  public Attempt attemptOf(int id) {
    return requireNonNull(get(id).attempt);
  }

  public int live() {
    return running.size() + stopping;
  }

  public int waiting() {
    if (job.verdict != null) {
      return 0;
    }
    int waiting = backingOff.size() + expected;
    for (Variant variant : job.variants) {
      waiting += variant.ready.size();
    }
    return waiting;
  }

  /** Makes these ids part of the job. */
  public void include(IdSet added) {
    IdSet untouched = added.copy();
    forEachObject(
        added,
        instance -> {
          untouched.remove(instance.id);
          file(instance, false);
          ids.add(instance.id);
          file(instance, true);
        });
    ids.addAll(untouched);
    if (job.base.size() == 1) {
      job.base.get(0).ready.addAll(untouched);
    } else {
      untouched.stream().forEach(id -> job.baseVariant(id).ready.add(id));
    }
  }

  /** Takes these ids out of the job. Their attempts become {@link #unwanted}. */
  public void exclude(IdSet removed) {
    forEachObject(
        removed,
        instance -> {
          file(instance, false);
          ids.remove(instance.id);
          file(instance, true);
        });
    ids.removeAll(removed);
    job.variants.forEach(variant -> variant.ready.removeAll(removed));
  }

  public void forEachObject(IdSet among, Consumer<Instance> action) {
    for (int id = among.first(); id >= 0 && id < objects.length; id = among.next(id + 1)) {
      Instance instance = objects[id];
      if (instance != null) {
        action.accept(instance);
      }
    }
  }

  /** Enters the instance in the sets that its state calls for, or takes it out of them. */
  public void file(Instance instance, boolean in) {
    int id = instance.id;
    int count = in ? 1 : -1;
    boolean member = ids.contains(id);
    Attempt attempt = instance.attempt;
    if (attempt == null) {
      if (member) {
        fileIdle(instance, in);
      }
    } else if (attempt.stopping()) {
      stopping += count;
    } else {
      running.set(id, in);
      unwanted.set(id, in && !member);
      onDrainingNodes.set(id, in && attempt.node.draining);
      available += attempt.available() ? count : 0;
    }
    claimed.set(id, in && instance.claim != null);
    occupied += attempt != null || instance.claim != null ? count : 0;
    moving += instance.moving && member ? count : 0;
    if (job.rollout != null) {
      job.rollout.file(instance, in);
    }
  }

  private void fileIdle(Instance instance, boolean in) {
    if (instance.succeeded) {
      succeeded.set(instance.id, in);
    } else if (instance.failed) {
      failed.set(instance.id, in);
    } else if (instance.claim != null) {
      expected += in ? 1 : -1;
    } else if (instance.backoffUntilMs == Time.NONE) {
      instance.variant.ready.set(instance.id, in);
    } else if (in) {
      backingOff.add(instance);
      instance.variant.backingOff++;
    } else {
      backingOff.remove(instance);
      instance.variant.backingOff--;
    }
  }
}
