package dev.berth.engine.state;

import dev.berth.avro.state.StoredEntry;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What has changed, and is yet to be settled, saved or published. Transitions set the marks, and
 * whoever does that work takes them. A mark is no part of the state.
 */
public final class Changes {
  /** Instances in one record of the status topic. */
  public static final int STATUS_CHUNK = 64;

  private final Deque<Job> unsettled = new ArrayDeque<>();
  private final Deque<Job> unpublished = new ArrayDeque<>();
  private final Deque<Queue> unpublishedQueues = new ArrayDeque<>();
  private final Set<Node> unpublishedNodes = new LinkedHashSet<>();
  private final Deque<Past> unpublishedPasts = new ArrayDeque<>();
  final Deque<Job> unsavedJobs = new ArrayDeque<>();
  final List<Past> unsavedPasts = new ArrayList<>();

  /** Entries that are written whole, by key. Null stands for a deletion. */
  final Map<String, @Nullable StoredEntry> unsavedEntries = new LinkedHashMap<>();

  boolean poolUnsaved;
  boolean gpuDemandUnsaved;
  final Set<String> unsavedReservations = new HashSet<>();
  boolean reasonsStale;
  boolean endpointLeft;

  Changes() {}

  /** The job has changed. */
  void touch(Job job) {
    visit(job);
    save(job);
    publish(job);
  }

  void save(Job job) {
    poolUnsaved = true;
    if (!job.unsaved) {
      job.unsaved = true;
      unsavedJobs.add(job);
    }
  }

  void store(String key, Consumer<StoredEntry> kind) {
    unsavedEntries.put(key, StoredEntries.entry(kind));
  }

  void delete(String key) {
    unsavedEntries.put(key, null);
  }

  /** The job may be able to move on. */
  public void visit(Job job) {
    if (!job.unsettled) {
      job.unsettled = true;
      unsettled.add(job);
    }
  }

  /** Makes a change after which the job's rules have nothing to do, and so spares it the visit. */
  public void withoutVisit(Job job, Runnable change) {
    boolean due = job.unsettled;
    job.unsettled = true;
    change.run();
    job.unsettled = due;
  }

  public void publish(Job job) {
    if (!job.unpublished) {
      job.unpublished = true;
      unpublished.add(job);
    }
  }

  /** Marks the status of every instance that has one. */
  public void publishTasks(Job job) {
    job.unpublishedChunks.addAll(job.instances.chunks(STATUS_CHUNK));
    publish(job);
  }

  public void publish(Node node) {
    unpublishedNodes.add(node);
  }

  public void publish(Queue leaf) {
    for (Queue queue = leaf; queue.parent != null && !queue.unpublished; queue = queue.parent) {
      queue.unpublished = true;
      unpublishedQueues.add(queue);
    }
  }

  public void publish(Past past) {
    if (!past.unpublished) {
      past.unpublished = true;
      unpublishedPasts.add(past);
    }
  }

  public @Nullable Past takeUnpublishedPast() {
    Past past = unpublishedPasts.poll();
    if (past != null) {
      past.unpublished = false;
    }
    return past;
  }

  public boolean anyUnpublished() {
    return !unpublishedPasts.isEmpty()
        || !unpublished.isEmpty()
        || !unpublishedNodes.isEmpty()
        || !unpublishedQueues.isEmpty();
  }

  /** Whether an attempt with ports has been stopped since all changes were last published. */
  public boolean endpointLeft() {
    return endpointLeft;
  }

  public void allPublished() {
    endpointLeft = false;
  }

  /** Whether some job's reason for waiting may have changed though the job itself has not. */
  public boolean reasonsStale() {
    return reasonsStale;
  }

  public void takeStaleReasons() {
    reasonsStale = false;
  }

  public @Nullable Job takeUnsettled() {
    Job job = unsettled.poll();
    if (job != null) {
      job.unsettled = false;
    }
    return job;
  }

  /** After loading, every job has been settled already. */
  void forgetUnsettled() {
    unsettled.forEach(job -> job.unsettled = false);
    unsettled.clear();
  }

  /** After loading, all status is said again, at a pace that lets fresh changes go first. */
  void forgetUnpublishedJobs() {
    for (Job job : unpublished) {
      job.unpublished = false;
      job.unpublishedChunks.clear();
    }
    unpublished.clear();
    reasonsStale = false;
  }

  void forgetUnpublishedNodes() {
    unpublishedNodes.clear();
  }

  public @Nullable Job takeUnpublishedJob() {
    Job job = unpublished.poll();
    if (job != null) {
      job.unpublished = false;
    }
    return job;
  }

  public boolean anyUnpublishedTasks(Job job) {
    return !job.unpublishedChunks.isEmpty();
  }

  /** The number of the job's first chunk of tasks that is marked. There must be one. */
  public int takeUnpublishedTasks(Job job) {
    int chunk = job.unpublishedChunks.first();
    job.unpublishedChunks.remove(chunk);
    return chunk;
  }

  public @Nullable Queue takeUnpublishedQueue() {
    Queue queue = unpublishedQueues.poll();
    if (queue != null) {
      queue.unpublished = false;
    }
    return queue;
  }

  public @Nullable Node takeUnpublishedNode() {
    Node node = unpublishedNodes.isEmpty() ? null : unpublishedNodes.iterator().next();
    unpublishedNodes.remove(node);
    return node;
  }
}
