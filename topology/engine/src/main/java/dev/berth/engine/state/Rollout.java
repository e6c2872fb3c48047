package dev.berth.engine.state;

import dev.berth.avro.JobSpec;
import dev.berth.avro.UpdatePolicy;
import dev.berth.avro.UpdateState;
import dev.berth.avro.UpdateStatus;
import dev.berth.avro.state.Step;
import dev.berth.avro.state.StoredRollout;
import dev.berth.schemas.spec.IdSet;
import dev.berth.schemas.spec.Ids;
import dev.berth.schemas.spec.Specs;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.SortedSet;
import java.util.TreeSet;

/** A job's current or last update. Each instance holds its own part in it. */
public final class Rollout {
  static final int NO_BATCH = -1;

  private static final Comparator<Attempt> BY_HEALTH =
      (a, b) -> Timers.order(a.healthySinceMs, a.id, b.healthySinceMs, b.id);

  public final Job job;

  final StoredRollout stored;

  /** With the record's {@code previousSpec}, what a rollback restores of the job itself. */
  List<Variant> previousBase;

  // Derived.
  final IdSet toChange = new IdSet();
  final IdSet downToChange = new IdSet();
  final IdSet changing = new IdSet();
  final IdSet toAdd = new IdSet();
  final IdSet added = new IdSet();
  final IdSet touched = new IdSet();
  final TreeSet<Attempt> watched = new TreeSet<>(BY_HEALTH);
  int addedUnderWay;
  int failedAndDown;

  Rollout(Job job, StoredRollout stored) {
    this.job = job;
    this.stored = stored;
    this.previousBase = stored.getPreviousBase().stream().map(job::variantAt).toList();
  }

  /** A copy of what users see, with the counts of the present direction. */
  public UpdateStatus status() {
    return Specs.copyFields(stored.getStatus(), new UpdateStatus());
  }

  public int number() {
    return stored.getStatus().getNumber();
  }

  public UpdateState state() {
    return stored.getStatus().getState();
  }

  public String message() {
    return stored.getStatus().getMessage();
  }

  public UpdatePolicy policy() {
    return stored.getPolicy();
  }

  /** What a rollback gives the job itself, without its tasks. */
  public JobSpec previousSpec() {
    return stored.getPreviousSpec();
  }

  public List<Variant> previousBase() {
    return previousBase;
  }

  public boolean pastMaxFailures() {
    return stored.getStatus().getFailed() > policy().getMaxFailures();
  }

  /** In a batch job, whose instances keep no record of it: the ids that it removed. */
  public IdSet removedIds() {
    return IdSet.parse(stored.getRemoved());
  }

  /** Those, and the ids that it added. */
  public IdSet resizedIds() {
    return IdSet.parse(stored.getResized());
  }

  public boolean backward() {
    return stored.getBackward();
  }

  /** How many batches have begun. */
  public int batches() {
    return stored.getBatches();
  }

  public boolean inBatch() {
    return stored.getPlaces() != NO_BATCH;
  }

  /** Whether the present batch has taken all the instances that it may. */
  public boolean batchFull() {
    return stored.getPlaces() == 0;
  }

  /** The size of the present batch, or else of the next. The policy's last stands for all later. */
  public int batchSize() {
    List<Integer> sizes = policy().getBatch();
    return sizes.get(Math.min(inBatch() ? batches() - 1 : batches(), sizes.size() - 1));
  }

  public long progressMs() {
    return stored.getProgressMs();
  }

  /** Whether the next change has no room, too many instances are down, or the job is held. */
  public boolean blocked() {
    return stored.getBlocked();
  }

  public Ids toChange() {
    return toChange;
  }

  /** The instance to change next: those that are down go first. There must be one. */
  public Instance next() {
    return job.instances.get((downToChange.isEmpty() ? toChange : downToChange).first());
  }

  /** How many instances the update lets be down, for whatever cause. */
  public int mostDown() {
    return Math.max(batchSize(), job.spec().getMaxUnavailable());
  }

  /**
   * Instances that are not healthy, or not yet through their watch. Those that have failed in this
   * update are left out, since {@code maxFailures} allows for them.
   */
  public int down() {
    // A node that is too small or too full for an instance would hold up every update.
    int withoutRoom =
        job.everyNode() ? job.variants.stream().mapToInt(variant -> variant.ready.size()).sum() : 0;
    return job.unavailable() - failedAndDown - withoutRoom + watched.size();
  }

  /**
   * Whether its change would take a healthy instance down, and too many others are down for that.
   */
  public boolean mustSpare(Instance instance) {
    return instance.available() && !instance.surgesTo(instance.target()) && down() >= mostDown();
  }

  public Ids changing() {
    return changing;
  }

  public Ids toAdd() {
    return toAdd;
  }

  public Ids added() {
    return added;
  }

  public Ids touched() {
    return touched;
  }

  /** Healthy attempts whose watch is running, the first to finish it first. */
  public SortedSet<Attempt> watched() {
    return Collections.unmodifiableSortedSet(watched);
  }

  /** Additions that have an attempt or a claim. */
  public int addedUnderWay() {
    return addedUnderWay;
  }

  public boolean moving() {
    return state() == UpdateState.ROLLING || state() == UpdateState.ROLLING_BACK;
  }

  public boolean open() {
    return moving() || state() == UpdateState.PAUSED;
  }

  /** Whether the attempt is one that this update is judging. */
  public boolean judges(Attempt attempt) {
    Instance instance = attempt.instance;
    return open()
        && instance.inUpdate()
        && (instance.step == Step.CHANGING || instance.step == Step.ADDED)
        && attempt == instance.attempt
        && attempt.variant == instance.variant;
  }

  void file(Instance instance, boolean in) {
    if (instance.update != number()) {
      return;
    }
    Step step = instance.step;
    touched.set(instance.id, in && instance.touched);
    toChange.set(instance.id, in && step == Step.TO_CHANGE);
    downToChange.set(instance.id, in && step == Step.TO_CHANGE && !instance.available());
    if (step == Step.FAILED && !instance.available() && job.instances.ids.contains(instance.id)) {
      failedAndDown += in ? 1 : -1;
    }
    changing.set(instance.id, in && step == Step.CHANGING);
    toAdd.set(instance.id, in && step == Step.TO_ADD);
    added.set(instance.id, in && step == Step.ADDED);
    Attempt attempt = instance.attempt;
    if (step == Step.ADDED && (attempt != null || instance.claim != null)) {
      addedUnderWay += in ? 1 : -1;
    }
    if (attempt != null && attempt.available()) {
      if (in && (step == Step.CHANGING || step == Step.ADDED)) {
        watched.add(attempt);
      } else {
        watched.remove(attempt);
      }
    }
  }
}
