package dev.berth.simulator.trace;

import dev.berth.avro.Outcome;
import dev.berth.avro.Placement;
import dev.berth.avro.QueueOrder;
import dev.berth.avro.TaskReport;
import dev.berth.simulator.cluster.Messages;
import dev.berth.simulator.cluster.NodeSpec;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Plays a log to the engine. The replay decides nothing: it submits each job when its time comes,
 * and reports each exit when it happens. At one instant exits come first, then submissions, then
 * the pass.
 */
public final class Replay {
  private final List<WorkloadLog.Job> jobs;
  private final Machine machine;
  private final long originSeconds;
  private final TracePool pool;
  private final Map<String, NodeSpec> nodes = new HashMap<>();
  private final NavigableMap<Long, Map<String, List<TaskReport>>> exits = new TreeMap<>();
  private final Map<Integer, Schedule.Start> starts = new TreeMap<>();

  /**
   * What {@code why} expected when each job that had to wait was submitted. Null unless that is
   * wanted.
   */
  private @Nullable Map<Integer, Long> expectedMs;

  private int submitted;

  private Replay(WorkloadLog log, Machine machine, QueueOrder order) {
    this.jobs = log.jobs();
    this.machine = machine;
    this.originSeconds = jobs.isEmpty() ? 0 : jobs.get(0).submitSeconds();
    this.pool = new TracePool(order, machine.nodes(), 0);
    machine.nodes().forEach(node -> nodes.put(node.name(), node));
  }

  /** Tells {@code progress} how many jobs have started. */
  public static Schedule run(
      WorkloadLog log, Machine machine, QueueOrder order, IntConsumer progress) {
    Replay replay = new Replay(log, machine, order);
    replay.play(progress);
    return new Schedule(log.processors(), List.copyOf(replay.starts.values()));
  }

  /** Sets the start that {@code why} expects of each job at its submission beside its real one. */
  public static Estimates estimate(
      WorkloadLog log, Machine machine, QueueOrder order, IntConsumer progress) {
    Replay replay = new Replay(log, machine, order);
    Map<Integer, Long> expectedMs = new TreeMap<>();
    replay.expectedMs = expectedMs;
    replay.play(progress);
    List<Estimates.Wait> waits = new ArrayList<>();
    expectedMs.forEach(
        (index, startMs) -> {
          Schedule.Start start = Objects.requireNonNull(replay.starts.get(index));
          if (startMs != NodeSpec.NEVER) {
            waits.add(
                new Estimates.Wait(
                    replay.originSeconds + startMs / 1000 - start.job().submitSeconds(),
                    start.waitSeconds()));
          }
        });
    return new Estimates(expectedMs.size(), waits);
  }

  private void play(IntConsumer progress) {
    while (starts.size() < jobs.size()) {
      playNextInstant();
      progress.accept(starts.size());
    }
  }

  private void playNextInstant() {
    long nextMs = Math.min(nextArrivalMs(), exits.isEmpty() ? NodeSpec.NEVER : exits.firstKey());
    if (nextMs == NodeSpec.NEVER) {
      throw new IllegalStateException("the machine is idle, and jobs still wait");
    }
    long nowMs = Math.min(nextMs, wakeMs());
    Map<String, List<TaskReport>> due = exits.remove(nowMs);
    if (due != null) {
      due.forEach(
          (node, reports) -> pool.report(Objects.requireNonNull(nodes.get(node)), reports, nowMs));
    }
    int firstNew = submitted;
    for (; nextArrivalMs() == nowMs; submitted++) {
      pool.submit(machine.spec(Integer.toString(submitted), jobs.get(submitted)), nowMs);
    }
    pool.schedule(nowMs).forEach(placement -> start(placement, nowMs));
    for (int index = firstNew; expectedMs != null && index < submitted; index++) {
      if (!starts.containsKey(index)) {
        expectedMs.put(
            index,
            Objects.requireNonNullElse(
                pool.explain(Integer.toString(index), nowMs).getExpectedStartMs(), NodeSpec.NEVER));
      }
    }
  }

  /** The log counts whole seconds, so the engine's timers are rounded up to them. */
  private long wakeMs() {
    long wakeMs = pool.nextWakeMs();
    return wakeMs == NodeSpec.NEVER ? wakeMs : Math.max(0, wakeMs + 999) / 1000 * 1000;
  }

  private void start(Placement placement, long nowMs) {
    int index = Integer.parseInt(placement.getJob());
    WorkloadLog.Job job = jobs.get(index);
    Schedule.Start start = new Schedule.Start(job, originSeconds + nowMs / 1000);
    Schedule.Start earlier = starts.put(index, start);
    if (earlier != null && earlier.seconds() != start.seconds()) {
      throw new IllegalStateException("job " + job.number() + " did not start all at once");
    }
    exits
        .computeIfAbsent(nowMs + job.runSeconds() * 1000, timeMs -> new LinkedHashMap<>())
        .computeIfAbsent(placement.getNode(), node -> new ArrayList<>())
        .add(Messages.report(placement, Outcome.EXITED, 0, true));
  }

  private long nextArrivalMs() {
    return submitted == jobs.size()
        ? NodeSpec.NEVER
        : (jobs.get(submitted).submitSeconds() - originSeconds) * 1000;
  }
}
