package dev.berth.engine.model;

import dev.berth.avro.state.StoredEntry;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What has changed, and is yet to be settled, saved or published. */
public final class Changes {
  private final Deque<Job> unsettled = new ArrayDeque<>();
  private final Deque<Job> unsaved = new ArrayDeque<>();
  private final Deque<Job> unpublished = new ArrayDeque<>();

  /** Null values stand for deletions. */
  public final Map<Long, @Nullable Template> unsavedTemplates = new LinkedHashMap<>();

  /** Entries that are written whole, by key. */
  public final Map<String, @Nullable StoredEntry> unsavedEntries = new LinkedHashMap<>();

  public final Set<Node> unpublishedNodes = new LinkedHashSet<>();
  private final Deque<Queue> unpublishedQueues = new ArrayDeque<>();
  public boolean poolUnsaved;
  public boolean mixUnsaved;
  public boolean reservationUnsaved;

  /** Some job's reason for waiting may have changed though the job itself has not. */
  public boolean reasonsStale;

  /** The job has changed. */
  public void touch(Job job) {
    visit(job);
    save(job);
    publish(job);
  }

  /** The job may be able to move on. */
  public void visit(Job job) {
    if (!job.unsettled) {
      job.unsettled = true;
      unsettled.add(job);
    }
  }

  public void save(Job job) {
    poolUnsaved = true;
    if (!job.unsaved) {
      job.unsaved = true;
      unsaved.add(job);
    }
  }

  int unsavedJobs() {
    return unsaved.size();
  }

  public void publish(Job job) {
    if (!job.unpublished) {
      job.unpublished = true;
      unpublished.add(job);
    }
  }

  /** Marks the status of every instance that has one. */
  public void publishTasks(Job job) {
    job.unpublishedChunks.addAll(job.instances.chunks(Pool.STATUS_CHUNK));
    publish(job);
  }

  public void publish(Queue leaf) {
    for (Queue queue = leaf; queue.parent != null && !queue.unpublished; queue = queue.parent) {
      queue.unpublished = true;
      unpublishedQueues.add(queue);
    }
  }

  public void takeUnpublishedQueues(Consumer<Queue> taker) {
    for (Queue queue = unpublishedQueues.poll(); queue != null; queue = unpublishedQueues.poll()) {
      queue.unpublished = false;
      taker.accept(queue);
    }
  }

  /** Makes a change after which the job's rules have nothing to do, and so spares it the visit. */
  public void withoutVisit(Job job, Runnable change) {
    boolean due = job.unsettled;
    job.unsettled = true;
    change.run();
    job.unsettled = due;
  }

  /** After loading, the store has all that seemed to change. */
  public void forgetUnsaved() {
    unsaved.forEach(job -> job.unsaved = false);
    unsaved.clear();
    poolUnsaved = false;
    reservationUnsaved = false;
  }

  public boolean anyUnpublished() {
    return !unpublished.isEmpty() || !unpublishedNodes.isEmpty() || !unpublishedQueues.isEmpty();
  }

  public @Nullable Job nextUnsettled() {
    Job job = unsettled.poll();
    if (job != null) {
      job.unsettled = false;
    }
    return job;
  }

  public @Nullable Job nextUnsaved() {
    Job job = unsaved.poll();
    if (job != null) {
      job.unsaved = false;
    }
    return job;
  }

  public @Nullable Job nextUnpublished() {
    Job job = unpublished.poll();
    if (job != null) {
      job.unpublished = false;
    }
    return job;
  }
}
