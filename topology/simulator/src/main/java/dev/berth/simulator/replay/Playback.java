package dev.berth.simulator.replay;

import dev.berth.avro.AttemptPlaced;
import dev.berth.avro.Command;
import dev.berth.avro.Event;
import dev.berth.avro.JobOutcome;
import dev.berth.avro.Placement;
import dev.berth.avro.Rejection;
import dev.berth.avro.Reply;
import dev.berth.avro.Status;
import dev.berth.engine.Engine;
import dev.berth.engine.io.MemoryStore;
import dev.berth.engine.io.Outputs;
import dev.berth.engine.state.Origin;
import dev.berth.schemas.spec.Refusal;
import dev.berth.simulator.cluster.Messages;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Runs the engine through the log's time. At each instant the nodes report first, then come the
 * inputs, each followed by the engine's passes unless it had shared them with the next.
 */
final class Playback {
  final Tally tally;
  private final String pool;
  private final Stretch stretch;
  private final PoolLog log;
  private final Engine engine;
  private final ReplayedNodes nodes;
  private final ReplayedJobs jobs;
  private final List<Rejection> refusals = new ArrayList<>();
  private long nowMs;
  private boolean begun;

  Playback(String pool, Stretch stretch, PoolLog log) {
    this.pool = pool;
    this.stretch = stretch;
    this.log = log;
    tally = new Tally(stretch);
    engine = Engine.open(pool, new MemoryStore(), new MemoryStore(), new Collector());
    nodes = new ReplayedNodes(pool, engine);
    jobs = new ReplayedJobs(pool, engine, this::send, log, tally);
  }

  /**
   * @param other the input whose refusal ends the replay
   * @param progress hears how many inputs have been played
   */
  void play(List<Input> inputs, @Nullable Input other, IntConsumer progress) {
    boolean batched = false;
    for (int i = 0; i < inputs.size(); i++) {
      Input input = inputs.get(i);
      if (i > 0 && !batched) {
        runThrough(input.timeMs());
      }
      advanceTo(input.timeMs());
      Rejection refusal = apply(input);
      if (refusal != null && input == other) {
        throw new Refusal(
            refusal.getCode(),
            "the pool file cannot take over at %s: %s"
                .formatted(Instant.ofEpochMilli(nowMs), refusal.getMessage()));
      } else if (refusal != null) {
        log.unknowns.add(Unknowns.Kind.CHANGES, refusal.getMessage());
      }
      batched = i + 1 < inputs.size() && log.tookTogether(input, inputs.get(i + 1));
      if (!batched) {
        pass();
      }
      progress.accept(i + 1);
    }
    runThrough(stretch.untilMs() - 1);
    advanceTo(stretch.untilMs());
  }

  private void runThrough(long timeMs) {
    for (long nextMs = nodes.nextMs(); nextMs <= timeMs; nextMs = nodes.nextMs()) {
      advanceTo(nextMs);
      nodes.report(nowMs);
      pass();
    }
  }

  private void advanceTo(long timeMs) {
    if (!begun && timeMs >= stretch.sinceMs()) {
      begun = true;
      compareStart();
    }
    nowMs = Math.max(nowMs, timeMs);
    nodes.vouch(nowMs);
  }

  private void compareStart() {
    Set<LoggedAttempt> missing = new LinkedHashSet<>(log.jobs.atStart);
    nodes.forEachLive(
        (job, mirror) -> {
          if (mirror == null || !missing.remove(mirror)) {
            log.unknowns.add(Unknowns.Kind.START, "one of " + job);
          }
        });
    missing.forEach(
        attempt -> log.unknowns.add(Unknowns.Kind.START, "one of " + attempt.job.name()));
  }

  private void pass() {
    boolean more = true;
    while (more) {
      more = engine.pass() || jobs.catchUp();
    }
    refusals.clear();
  }

  /** Returns the refusal of a command about the pool or a node. */
  private @Nullable Rejection apply(Input input) {
    if (input instanceof Input.Arrival arrival) {
      jobs.submit(arrival.job(), nowMs);
    } else if (input instanceof Input.Change change) {
      jobs.change(change);
    } else if (input instanceof Input.NodeUp up) {
      nodes.up(up, nowMs);
    } else if (input instanceof Input.NodeSilent silent) {
      nodes.silence(silent.node(), nowMs);
    } else if (input instanceof Input.NodeGone gone) {
      nodes.remove(gone.node(), nowMs);
    } else if (input instanceof Input.Drain drain) {
      Command command = Messages.envelope(pool);
      command.setChangeNode(drain.change());
      return send(command, false);
    } else if (input instanceof Input.Settings settings) {
      Rejection refusal = send(Messages.configure(pool, settings.spec()), false);
      // The leases may have become shorter.
      nodes.vouch(nowMs);
      return refusal;
    }
    return null;
  }

  private @Nullable Rejection send(Command command, boolean verified) {
    refusals.clear();
    long before = engine.sequence();
    engine.apply(command, verified ? Origin.GATEWAY : Origin.SHARED, nowMs);
    // An accepted command may go on to have a run refused, but a refusal is a command's only event.
    return refusals.isEmpty() || engine.sequence() > before + 1 ? null : refusals.get(0);
  }

  private final class Collector implements Outputs {
    @Override
    public void event(Event event) {
      ReplayedJobs.Job job = jobs.observe(event);
      AttemptPlaced placed = event.getPlaced();
      if (job != null && placed != null) {
        nodes.placed(event, log.runTimes.next(job.logged, job.tries(placed.getInstance()), nowMs));
      }
      nodes.observe(event);
      tally.take(event, job == null ? 0 : job.key);
    }

    @Override
    public void placement(String node, long attemptId, @Nullable Placement placement) {
      if (placement == null) {
        nodes.forget(attemptId);
      } else if (placement.getTask() == null) {
        nodes.stop(attemptId, nowMs);
      }
    }

    @Override
    public void rejection(Rejection rejection) {
      if (rejection.getJobId() == null) {
        refusals.add(rejection);
      }
    }

    @Override
    public void reply(Reply reply) {}

    @Override
    public void outcome(JobOutcome outcome) {}

    @Override
    public void status(String key, @Nullable Status status) {}
  }
}
