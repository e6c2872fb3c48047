package dev.berth.engine;

import dev.berth.avro.Command;
import dev.berth.avro.Heartbeat;
import dev.berth.avro.JobStatus;
import dev.berth.avro.NodeStatus;
import dev.berth.avro.Plan;
import dev.berth.avro.QueueStatus;
import dev.berth.avro.TaskStatus;
import dev.berth.engine.io.Outputs;
import dev.berth.engine.io.Store;
import dev.berth.engine.model.Job;
import dev.berth.engine.model.Node;
import dev.berth.engine.model.Pool;
import dev.berth.engine.nodes.Heartbeats;
import dev.berth.engine.nodes.Repeats;
import dev.berth.engine.nodes.Reports;
import dev.berth.engine.nodes.Unanswered;
import dev.berth.engine.status.Publisher;
import dev.berth.engine.status.Views;
import dev.berth.engine.storage.RequestLog;
import dev.berth.engine.storage.Saver;
import dev.berth.schemas.spec.Refusal;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Makes every scheduling decision for one pool. It has no I/O, threads, clock or randomness: the
 * same commands at the same times give the same outputs, in production and in the simulator, and
 * also if it is saved and opened again between any two calls. Only status is then said anew, which
 * may bring forward the events about a deep backlog's reasons.
 *
 * <p>Its host delivers commands with {@link #apply}, calls {@link #pass} until that returns false,
 * {@link #publishStatus} now and then, and {@link #save} before it commits any of their outputs. It
 * delivers a tick at {@link #nextWakeMs}. Bad input is a rejection; an exception means a broken
 * invariant, after which the engine must be dropped, with its outputs and writes since the last
 * commit.
 */
public final class Engine {
  private final Parts parts;
  private final Pool pool;
  private final Store state;
  private final Passes passes;
  private final Heartbeats heartbeats;
  private final Unanswered unanswered;
  private final Repeats repeats;
  private final Requests requests;
  private final RequestLog requestLog;
  private final Saver saver;
  private final Views views;
  private final Publisher publisher;

  private Engine(String name, Store state, Store requestStore, Outputs outputs) {
    this.state = state;
    parts = new Parts(name, outputs);
    pool = parts.pool;
    passes = new Passes(parts);
    unanswered = new Unanswered(pool, parts.tasks, parts.nodes);
    Reports reports = new Reports(pool, parts.journal, parts.tasks, parts.nodes, unanswered);
    heartbeats = new Heartbeats(pool, parts.journal, reports, parts.nodes, parts.leases);
    repeats = new Repeats(pool, parts.journal, parts.tasks);
    requestLog = new RequestLog(name, requestStore);
    saver = new Saver(pool, state);
    views = new Views(pool);
    publisher = new Publisher(pool, parts.journal, outputs, views, parts.reasons);
    requests = new Requests(parts, passes, outputs, requestLog, parts.load(state), this::plan);
    publisher.repeatEverything();
  }

  /**
   * Rebuilds a pool's engine from its stores, or makes a new one if they are empty.
   *
   * @throws dev.berth.engine.io.NewerFormatException if a later release wrote them
   */
  public static Engine open(String pool, Store state, Store requests, Outputs outputs) {
    return new Engine(pool, state, requests, outputs);
  }

  /** False until the pool is configured. Such an engine stores nothing, and may be dropped. */
  public boolean exists() {
    return pool.configured;
  }

  /**
   * Carries a command out or rejects it. The engine keeps parts of it, so do not change it later.
   */
  public void apply(Command command, long timeMs) {
    pool.nowMs = Math.max(pool.nowMs, timeMs);
    pool.budget = Pool.BUDGET;
    int kinds = kinds(command);
    if (kinds != 1) {
      requests.refuse(
          command, Refusal.invalid("expected a command of one known kind, found " + kinds));
    } else if (command.getTick() != null) {
      parts.leases.advance(timeMs);
      unanswered.tick(command.getTick(), timeMs);
    } else if (command.getHeartbeat() != null) {
      parts.leases.advance(timeMs);
      receive(command, command.getHeartbeat(), timeMs);
    } else {
      requests.receive(command);
    }
    passes.settle();
  }

  private static int kinds(Command command) {
    return count(command.getSubmit())
        + count(command.getUpdate())
        + count(command.getChange())
        + count(command.getWhy())
        + count(command.getHeartbeat())
        + count(command.getTick())
        + count(command.getConfigure())
        + count(command.getChangeNode());
  }

  private static int count(@Nullable Object kind) {
    return kind == null ? 0 : 1;
  }

  private void receive(Command command, Heartbeat heartbeat, long timeMs) {
    try {
      if (!pool.configured) {
        throw requests.unknownPool();
      }
      heartbeats.receive(heartbeat, timeMs);
    } catch (Refusal refusal) {
      // An agent repeats itself every few seconds; it is told only now and then.
      if (heartbeat.getComplete()) {
        requests.refuse(command, refusal);
      }
    }
  }

  private Plan plan(Command command) {
    write();
    return DryRun.plan(pool, state, command);
  }

  /**
   * Stands in for a heartbeat that the host cannot decode yet. It renews the lease of each of these
   * nodes that is known and not lost.
   */
  public void vouchFor(Collection<String> names, long timeMs) {
    pool.nowMs = Math.max(pool.nowMs, timeMs);
    parts.leases.advance(timeMs);
    for (String name : names) {
      Node node = pool.cluster.nodes.get(name);
      if (node != null && !node.lost) {
        parts.leases.renew(node);
      }
    }
  }

  /** Answers a command that the host has refused. */
  public void reject(Command command, Refusal refusal, long timeMs) {
    pool.nowMs = Math.max(pool.nowMs, timeMs);
    requests.refuse(command, refusal);
  }

  /** Acts on the time and schedules, up to a budget. Returns whether to call it again. */
  public boolean pass() {
    pool.budget = Pool.BUDGET;
    requests.releaseDue();
    return passes.run();
  }

  /** Writes what has changed to the stores. */
  public void save() {
    requests.committing();
    write();
  }

  private void write() {
    if (pool.configured) {
      saver.save();
      requestLog.save();
    }
  }

  /**
   * Has later calls of {@link #publishStatus} write the placement or stop order of every live
   * attempt again, in case the topic has lost it. This changes no state and makes no event.
   */
  public void repeatPlacements() {
    repeats.everything();
  }

  /** Emits changed status, and changes of reason as events. Returns whether more is left. */
  public boolean publishStatus() {
    parts.line.rejudge();
    boolean morePlacements = repeats.write();
    return (pool.configured && publisher.publish()) || morePlacements;
  }

  /** When the host must send a tick, with the {@link #sequence}, or {@link Long#MAX_VALUE}. */
  public long nextWakeMs() {
    long workMs =
        pool.placementDue ? pool.nowMs : Math.min(passes.nextTimerMs(), requests.nextReleaseMs());
    long nodesMs = Math.min(parts.leases.nextTickMs(), unanswered.nextTickMs());
    return Math.min(Math.min(workMs, publisher.nextWakeMs()), nodesMs);
  }

  /** The number of the pool's last event. */
  public long sequence() {
    return pool.sequence;
  }

  /** The units of {@link dev.berth.engine.model.Effort} spent since it was opened. */
  long effort() {
    return pool.effort.spent();
  }

  /** In the order of submission. */
  public List<String> jobNames() {
    return pool.jobs.values().stream().sorted(Job.BY_ID).map(job -> job.name).toList();
  }

  public @Nullable JobStatus job(String name) {
    parts.line.rejudge();
    Job job = pool.jobs.get(name);
    return job == null ? null : views.job(job, parts.reasons.describe(job));
  }

  /** The job's instances, but for those of a batch job that have never been placed. */
  public List<TaskStatus> tasks(String name) {
    Job job = pool.jobs.get(name);
    return job == null ? List.of() : views.tasks(job, 0, Integer.MAX_VALUE);
  }

  public List<NodeStatus> nodes() {
    return pool.cluster.nodes.values().stream().map(views::node).toList();
  }

  public List<QueueStatus> queues() {
    parts.line.rejudge();
    return pool.queues.values().stream().filter(queue -> !queue.gone()).map(views::queue).toList();
  }
}
