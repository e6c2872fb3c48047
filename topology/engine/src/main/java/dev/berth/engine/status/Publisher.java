package dev.berth.engine.status;

import dev.berth.avro.Status;
import dev.berth.avro.TaskChunk;
import dev.berth.avro.TaskStatus;
import dev.berth.avro.Waiting;
import dev.berth.engine.events.Journal;
import dev.berth.engine.io.Outputs;
import dev.berth.engine.state.Changes;
import dev.berth.engine.state.Job;
import dev.berth.engine.state.Node;
import dev.berth.engine.state.Past;
import dev.berth.engine.state.Pool;
import dev.berth.engine.state.Queue;
import dev.berth.engine.work.Bound;
import dev.berth.engine.work.Budget;
import dev.berth.schemas.wire.Keys;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Writes what is marked as changed to the status topic, a bounded amount at a time. Fresh changes
 * go first. After a rebuild, which may have cut a publication short, it says everything again.
 *
 * <p>One round is {@link #begin}, then {@link #finishJob} for each {@link #beginJob}, then {@link
 * #finish}. In between, the engine works out why the job waits, which may make an event.
 */
public final class Publisher {
  private static final int TASKS_PER_RECORD = 16;

  private final Pool pool;
  private final Changes changes;
  private final Journal journal;
  private final Outputs outputs;
  private final StatusViews views;
  private final Budget budget;
  private final Deque<Job> toRepeat = new ArrayDeque<>();
  private long publishedSequence = -1;
  private boolean anyChange;

  public Publisher(Pool pool, Journal journal, Outputs outputs, StatusViews views) {
    this.pool = pool;
    this.changes = pool.changes;
    this.journal = journal;
    this.outputs = outputs;
    this.views = views;
    this.budget = new Budget(pool.bounds, Bound.STATUS_RECORDS);
    pool.jobs().stream().sorted(Job.BY_ID.reversed()).forEach(toRepeat::add);
    pool.cluster.nodes().forEach(changes::publish);
    pool.queues().values().forEach(changes::publish);
    pool.pasts().forEach(changes::publish);
  }

  /** Publishes queues, and nodes with up to half of the budget. */
  public void begin() {
    budget.refill();
    for (int i = pool.bounds.of(Bound.REPEATED_JOBS); i > 0 && !toRepeat.isEmpty(); i--) {
      changes.publishTasks(toRepeat.remove());
    }
    anyChange = changes.anyUnpublished();
    for (Queue q = changes.takeUnpublishedQueue(); q != null; q = changes.takeUnpublishedQueue()) {
      publish(q);
    }
    publishPasts();
    while (budget.spent() < pool.bounds.of(Bound.STATUS_RECORDS) / 2) {
      Node node = changes.takeUnpublishedNode();
      if (node == null) {
        return;
      }
      if (pool.cluster.node(node.name) == node) {
        emit(Keys.nodeStatus(pool.name, node.name), status -> status.setNode(views.node(node)));
      }
    }
  }

  private void publishPasts() {
    for (int left = pool.bounds.of(Bound.STATUS_RECORDS) / 4; left > 0; left--) {
      Past past = changes.takeUnpublishedPast();
      if (past != null && past.kept()) {
        emit(
            Keys.pastUse(pool.name, past.queue, past.user),
            status -> status.setPast(views.past(past)));
      } else if (past == null) {
        return;
      }
    }
  }

  private void publish(Queue queue) {
    if (!queue.gone()) {
      emit(Keys.queueStatus(pool.name, queue.path), status -> status.setQueue(views.queue(queue)));
    }
  }

  /**
   * Publishes the tasks of the next job, and returns that job or null. Tasks go first, so that
   * whoever sees a job's state finds its tasks as new.
   */
  public @Nullable Job beginJob() {
    Job job = budget.anyLeft() ? changes.takeUnpublishedJob() : null;
    while (job != null && job.forgotten()) {
      job = changes.takeUnpublishedJob();
    }
    while (job != null && changes.anyUnpublishedTasks(job)) {
      if (job.hasTasksInStatus()) {
        changes.takeUnpublishedTasks(job);
        break;
      }
      if (!budget.anyLeft()) {
        changes.publish(job);
        break;
      }
      int chunk = changes.takeUnpublishedTasks(job);
      int from = chunk * Changes.STATUS_CHUNK;
      List<TaskStatus> listed = views.tasks(job, from, from + Changes.STATUS_CHUNK);
      TaskChunk tasks = new TaskChunk(job.name, job.id, chunk, listed);
      budget.spend(listed.size() / TASKS_PER_RECORD);
      emit(Keys.taskStatus(pool.name, job.id, chunk), status -> status.setTasks(tasks));
    }
    return job;
  }

  public void finishJob(Job job, @Nullable Waiting waiting) {
    List<TaskStatus> tasks = job.hasTasksInStatus() ? views.tasks(job, 0, 1) : List.of();
    emit(
        Keys.jobStatus(pool.name, job.name),
        status -> {
          status.setJob(views.job(job, waiting));
          status.setTasks(tasks.isEmpty() ? null : new TaskChunk(job.name, job.id, 0, tasks));
        });
  }

  /** Publishes the pool's summary once all else is out. Returns whether more is left. */
  public boolean finish() {
    if (!changes.anyUnpublished() && (anyChange || publishedSequence != journal.sequence())) {
      changes.allPublished();
      publishedSequence = journal.sequence();
      emit(Keys.poolStatus(pool.name), status -> status.setSummary(views.summary()));
    }
    return changes.anyUnpublished() || !toRepeat.isEmpty();
  }

  private void emit(String key, Consumer<Status> kind) {
    Status status = new Status();
    status.setPool(pool.name);
    status.setSequence(journal.sequence());
    status.setTimeMs(pool.nowMs());
    kind.accept(status);
    budget.spend(1);
    outputs.status(key, status);
  }
}
