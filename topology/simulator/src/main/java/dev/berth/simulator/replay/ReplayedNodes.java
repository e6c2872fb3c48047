package dev.berth.simulator.replay;

import dev.berth.avro.AttemptEnded;
import dev.berth.avro.Command;
import dev.berth.avro.Event;
import dev.berth.avro.NodeState;
import dev.berth.avro.Outcome;
import dev.berth.avro.StopCause;
import dev.berth.avro.TaskReport;
import dev.berth.engine.Engine;
import dev.berth.simulator.cluster.Messages;
import dev.berth.simulator.cluster.NodeSpec;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Stands in for the agents. It alone knows how long an attempt will run, and tells the engine when
 * the time has come. Nodes send a heartbeat only with news, and are vouched for in between. One
 * that was lost falls silent when it really did, and the engine loses it by its own rule.
 */
final class ReplayedNodes {
  private static final class Agent {
    final String incarnation;
    final List<TaskReport> unsent = new ArrayList<>();
    Input.NodeUp description;

    Agent(Input.NodeUp description, String incarnation) {
      this.description = description;
      this.incarnation = incarnation;
    }
  }

  private static final class Task {
    final long attemptId;
    final String job;
    final Agent agent;
    final RunTimes.Course course;
    long stoppingMs = NodeSpec.NEVER;
    boolean told;

    /** It has nothing more to report. */
    boolean over;

    /** The engine has seen its end, or has given it up. */
    boolean ended;

    Task(Event placed, Agent agent, RunTimes.Course course) {
      this.attemptId = placed.getPlaced().getAttemptId();
      this.job = placed.getJob();
      this.agent = agent;
      this.course = course;
    }
  }

  private enum News {
    HEALTHY,
    UNHEALTHY,
    RAN_OUT,
    STOPPED
  }

  private record Due(long timeMs, long order, Task task, News news) {}

  private final String pool;
  private final Engine engine;
  private final Map<String, Agent> agents = new HashMap<>();
  private final Set<String> speaking = new LinkedHashSet<>();

  /** Silent, and not yet lost. */
  private final Set<String> fading = new HashSet<>();

  private final Map<Long, Task> tasks = new HashMap<>();
  private final PriorityQueue<Due> due =
      new PriorityQueue<>(Comparator.comparingLong(Due::timeMs).thenComparingLong(Due::order));
  private long count;
  private long timeoutMs;
  private long vouchedMs;

  ReplayedNodes(String pool, Engine engine) {
    this.pool = pool;
    this.engine = engine;
  }

  void up(Input.NodeUp up, long nowMs) {
    String name = up.node().name();
    Agent agent = agents.computeIfAbsent(name, unused -> new Agent(up, "replay-" + ++count));
    agent.description = up;
    if (up.arrives() || speaking.contains(name)) {
      speaking.add(name);
      fading.remove(name);
      engine.apply(heartbeat(agent), nowMs);
    }
  }

  void silence(String name, long nowMs) {
    if (speaking.remove(name)) {
      engine.vouchFor(List.of(name), nowMs);
      fading.add(name);
    }
  }

  void remove(String name, long nowMs) {
    Agent agent = agents.remove(name);
    speaking.remove(name);
    fading.remove(name);
    if (agent != null) {
      agent.unsent.clear();
      Command last = heartbeat(agent);
      last.getHeartbeat().setLeft(true);
      engine.apply(last, nowMs);
    }
  }

  private Command heartbeat(Agent agent) {
    Command command =
        Messages.heartbeat(
            pool,
            agent.description.node(),
            agent.incarnation,
            ++count,
            List.copyOf(agent.unsent),
            false);
    agent.unsent.clear();
    // The log says when a node was forgotten.
    command.getHeartbeat().setEphemeral(false);
    command
        .getHeartbeat()
        .setUnfit(agent.description.fit() ? null : "it took no work at this time");
    return command;
  }

  void placed(Event placed, RunTimes.Course course) {
    Task task = new Task(placed, Objects.requireNonNull(agents.get(placed.getNode())), course);
    tasks.put(task.attemptId, task);
    for (LoggedAttempt.Health report : course.reports()) {
      plan(
          course.fromMs() + report.afterMs(),
          task,
          report.healthy() ? News.HEALTHY : News.UNHEALTHY);
    }
    if (course.endMs() != NodeSpec.NEVER) {
      plan(course.endMs(), task, News.RAN_OUT);
    }
  }

  private void plan(long timeMs, Task task, News news) {
    due.add(new Due(timeMs, ++count, task, news));
  }

  /** Follows the engine's events. */
  void observe(Event event) {
    if (event.getStopping() != null) {
      Objects.requireNonNull(tasks.get(event.getStopping().getAttemptId())).stoppingMs =
          event.getTimeMs();
    } else if (event.getAttemptEnded() != null) {
      AttemptEnded ended = event.getAttemptEnded();
      Task task = Objects.requireNonNull(tasks.get(ended.getAttemptId()));
      task.ended = true;
      boolean own =
          task.over
              && speaking.contains(event.getNode())
              && ended.getOutcome() == task.course.outcome()
              && (!task.told || task.course.outlastsStop());
      if (own || ended.getStopCause() == StopCause.TIME_LIMIT) {
        task.course.ranOut().run();
      }
      // One that is given up keeps its room until its node says that it has stopped.
      stop(task.attemptId, event.getTimeMs());
    } else if (event.getNodeChanged() != null
        && event.getNodeChanged().getState() == NodeState.LOST) {
      fading.remove(event.getNode());
    } else if (event.getConfigured() != null) {
      timeoutMs = event.getConfigured().getSpec().getNodeTimeoutMs();
    }
  }

  void stop(long attemptId, long nowMs) {
    Task task = tasks.get(attemptId);
    if (task != null && !task.told && !task.over) {
      task.told = true;
      plan(Math.min(task.stoppingMs, nowMs) + task.course.stopMs(), task, News.STOPPED);
    }
  }

  void forget(long attemptId) {
    Task task = tasks.remove(attemptId);
    if (task != null) {
      task.over = true;
    }
  }

  /** Gives the job of each live attempt, and the logged attempt that it stands for, if any. */
  void forEachLive(BiConsumer<String, @Nullable LoggedAttempt> visitor) {
    tasks.values().stream()
        .filter(task -> !task.ended)
        .forEach(task -> visitor.accept(task.job, task.course.mirror()));
  }

  /** When a node has news, or the engine must look at the time. */
  long nextMs() {
    return Math.min(due.isEmpty() ? NodeSpec.NEVER : due.element().timeMs(), wakeMs());
  }

  private long wakeMs() {
    return fading.isEmpty() ? engine.nextTimerMs() : engine.nextWakeMs();
  }

  /** Keeps the leases of the nodes that have nothing to say. */
  void vouch(long nowMs) {
    if (nowMs - vouchedMs >= timeoutMs / 3) {
      engine.vouchFor(speaking, nowMs);
      vouchedMs = nowMs;
    }
  }

  /** Sends what is due, and a tick if the engine has asked for one. */
  void report(long nowMs) {
    Set<Agent> withNews = new LinkedHashSet<>();
    while (!due.isEmpty() && due.element().timeMs() <= nowMs) {
      Due next = due.remove();
      Task task = next.task();
      if (!task.over && (next.news() != News.RAN_OUT || !task.told || task.course.outlastsStop())) {
        task.agent.unsent.add(report(task, next.news()));
        withNews.add(task.agent);
      }
    }
    for (Agent agent : withNews) {
      if (speaking.contains(agent.description.node().name())) {
        engine.apply(heartbeat(agent), nowMs);
      }
    }
    if (wakeMs() <= nowMs) {
      engine.apply(Messages.tick(pool, engine.sequence()), nowMs);
    }
  }

  private static TaskReport report(Task task, News news) {
    TaskReport report = new TaskReport();
    report.setAttemptId(task.attemptId);
    report.setHealthy(news != News.UNHEALTHY);
    report.setPorts(Map.of());
    report.setMessage("");
    if (news == News.RAN_OUT) {
      report.setOutcome(task.course.outcome());
      report.setExitCode(task.course.exitCode());
      report.setNodeFault(task.course.outcome() == Outcome.LOST && task.course.reports().isEmpty());
    } else if (news == News.STOPPED) {
      report.setOutcome(Outcome.STOPPED);
    }
    task.over = report.getOutcome() != null;
    return report;
  }
}
