package dev.berth.engine.status;

import dev.berth.avro.Reason;
import dev.berth.avro.Status;
import dev.berth.avro.TaskChunk;
import dev.berth.avro.Waiting;
import dev.berth.engine.io.Outputs;
import dev.berth.engine.journal.Journal;
import dev.berth.engine.model.Changes;
import dev.berth.engine.model.Job;
import dev.berth.engine.model.Node;
import dev.berth.engine.model.Pool;
import dev.berth.engine.model.Shape;
import dev.berth.engine.model.Time;
import dev.berth.schemas.spec.IdSet;
import dev.berth.schemas.wire.Keys;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Writes what has changed to the status topic, a bounded amount at a time. Fresh changes go first.
 * What is left of the budget goes to jobs whose reason may have changed with the pool around them,
 * and then to saying everything again after a rebuild, which may have cut a publication short.
 */
public final class Publisher {
  /** In jobs, nodes, queues and sixteens of tasks. */
  private static final int BUDGET = 2_000;

  private static final int REASONS_PER_CALL = 1_000;
  private static final int FEW_WAITING = 100;

  /**
   * One node's room can change the reasons of a whole backlog, so a deep one is gone over slowly.
   */
  private static final int DEEP_BACKLOG = 2_000;

  private static final long DEEP_RECHECK_EVERY_MS = 1_000;
  private static final int REPEATS_PER_CALL = 200;

  private final Pool pool;
  private final Journal journal;
  private final Outputs outputs;
  private final Views views;
  private final Reasons reasons;
  private final Deque<Job> toRecheck = new ArrayDeque<>();
  private final Deque<Job> toRepeat = new ArrayDeque<>();
  private final Set<Job> shownReserved = new LinkedHashSet<>();
  private long publishedSequence = -1;
  private long nextRecheckMs;
  private int budget;

  public Publisher(Pool pool, Journal journal, Outputs outputs, Views views, Reasons reasons) {
    this.pool = pool;
    this.journal = journal;
    this.outputs = outputs;
    this.views = views;
    this.reasons = reasons;
  }

  public void repeatEverything() {
    pool.jobs.values().stream().sorted(Job.BY_ID.reversed()).forEach(toRepeat::add);
    pool.changes.unpublishedNodes.addAll(pool.cluster.nodes.values());
    pool.queues.values().forEach(pool.changes::publish);
  }

  /** Returns whether more is left. */
  public boolean publish() {
    Changes changes = pool.changes;
    budget = BUDGET;
    recheckReasons();
    for (int i = 0; i < REPEATS_PER_CALL && !toRepeat.isEmpty(); i++) {
      changes.publishTasks(toRepeat.poll());
    }
    boolean any = changes.anyUnpublished();
    publishQueuesAndNodes();
    while (budget > 0) {
      Job job = changes.nextUnpublished();
      if (job == null) {
        break;
      }
      if (!job.forgotten) {
        publish(job);
      } else {
        shownReserved.remove(job);
      }
    }
    if (!changes.anyUnpublished() && (any || publishedSequence != pool.sequence)) {
      publishedSequence = pool.sequence;
      emit(Keys.poolStatus(pool.name), status -> status.setSummary(views.summary()));
    }
    return changes.anyUnpublished() || (anyDoubtful() && !resting()) || !toRepeat.isEmpty();
  }

  /** When to be called again for a deep backlog's reasons, though nothing else has changed. */
  public long nextWakeMs() {
    return anyDoubtful() && resting() ? nextRecheckMs : Time.NEVER;
  }

  private boolean anyDoubtful() {
    return pool.changes.reasonsStale || !toRecheck.isEmpty();
  }

  private boolean resting() {
    return pool.waitingJobs.size() > DEEP_BACKLOG && pool.nowMs < nextRecheckMs;
  }

  private void recheckReasons() {
    if (resting()) {
      return;
    }
    nextRecheckMs = pool.nowMs + DEEP_RECHECK_EVERY_MS;
    if (toRecheck.isEmpty() && pool.changes.reasonsStale) {
      pool.changes.reasonsStale = false;
      listDoubtful();
    }
    boolean few = pool.waitingJobs.size() <= FEW_WAITING;
    for (int i = 0; i < REASONS_PER_CALL && !toRecheck.isEmpty(); i++) {
      Job job = toRecheck.poll();
      // Putting reasons into words is dear, so in a long backlog only a new reason counts.
      if (few
          ? !Objects.equals(reasons.describe(job), job.publishedWait)
          : reasons.of(job) != job.publishedReason) {
        pool.changes.publish(job);
      }
    }
  }

  /** Only a limit or kept room changes the reason of a job to which nothing has happened. */
  private void listDoubtful() {
    toRecheck.addAll(pool.movers);
    if (pool.waitingJobs.size() <= FEW_WAITING) {
      toRecheck.addAll(pool.waitingJobs);
      return;
    }
    toRecheck.addAll(shownReserved);
    if (pool.queues.values().stream().anyMatch(queue -> queue.limited)) {
      pool.waitingJobs.stream().filter(job -> job.queue().limited).forEach(toRecheck::add);
    }
    if (pool.reservation != null || !pool.claimants.isEmpty()) {
      for (Shape shape : pool.waitingShapes) {
        if (shape.inLine > 0 && pool.cluster.first(shape, -1, node -> true) != null) {
          shape.waiting.forEach(variant -> toRecheck.add(variant.job));
        }
      }
    }
  }

  private void publishQueuesAndNodes() {
    pool.changes.takeUnpublishedQueues(
        queue -> {
          if (!queue.gone()) {
            emit(
                Keys.queueStatus(pool.name, queue.path),
                status -> status.setQueue(views.queue(queue)));
          }
        });
    Iterator<Node> nodes = pool.changes.unpublishedNodes.iterator();
    while (nodes.hasNext() && budget > BUDGET / 2) {
      Node node = nodes.next();
      nodes.remove();
      if (pool.cluster.nodes.get(node.name) == node) {
        emit(Keys.nodeStatus(pool.name, node.name), status -> status.setNode(views.node(node)));
      }
    }
  }

  /** Tasks go first, so that whoever sees a job's state finds its tasks as new. */
  private void publish(Job job) {
    IdSet chunks = job.unpublishedChunks;
    for (int chunk = chunks.next(0); chunk >= 0; chunk = chunks.next(chunk)) {
      if (budget <= 0) {
        pool.changes.publish(job);
        break;
      }
      chunks.remove(chunk);
      int from = chunk * Pool.STATUS_CHUNK;
      TaskChunk tasks =
          new TaskChunk(job.name, job.id, chunk, views.tasks(job, from, from + Pool.STATUS_CHUNK));
      budget -= tasks.getTasks().size() / 16;
      emit(Keys.taskStatus(pool.name, job.id, chunk), status -> status.setTasks(tasks));
    }
    Waiting waiting = reasons.describe(job);
    Reason reason = waiting == null ? null : waiting.getReason();
    job.publishedWait = waiting;
    if (reason == Reason.RESERVED) {
      shownReserved.add(job);
    } else if (job.publishedReason == Reason.RESERVED) {
      shownReserved.remove(job);
    }
    if (reason != job.publishedReason) {
      job.publishedReason = reason;
      pool.changes.save(job);
      if (waiting != null) {
        journal.event(job, null, event -> event.setWaiting(waiting));
      }
    }
    emit(Keys.jobStatus(pool.name, job.name), status -> status.setJob(views.job(job, waiting)));
  }

  private void emit(String key, Consumer<Status> kind) {
    Status status = new Status(pool.name, pool.sequence, pool.nowMs, null, null, null, null, null);
    kind.accept(status);
    budget--;
    outputs.status(key, status);
  }
}
