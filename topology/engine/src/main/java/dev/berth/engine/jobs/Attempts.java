package dev.berth.engine.jobs;

import dev.berth.avro.AttemptRunning;
import dev.berth.avro.AttemptStopping;
import dev.berth.avro.Outcome;
import dev.berth.avro.StopCause;
import dev.berth.avro.TaskReport;
import dev.berth.avro.Usage;
import dev.berth.avro.state.PastAttempt;
import dev.berth.engine.events.Journal;
import dev.berth.engine.events.Outcomes;
import dev.berth.engine.state.Attempt;
import dev.berth.engine.state.Claim;
import dev.berth.engine.state.Gang;
import dev.berth.engine.state.Instance;
import dev.berth.engine.state.Job;
import dev.berth.engine.state.Pool;
import dev.berth.engine.state.Rollout;
import dev.berth.engine.state.Spot;
import dev.berth.engine.state.Time;
import dev.berth.engine.state.Variant;
import dev.berth.engine.state.Writers;
import dev.berth.schemas.spec.Limits;
import dev.berth.schemas.spec.Text;
import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Starts, stops and ends attempts, each with its event and its order to the agent. */
public final class Attempts {
  private static final int MAX_MESSAGE = 500;

  private final Writers write;
  private final Pool pool;
  private final Journal journal;
  private final Outcomes outcomes;
  private final GangRosters rosters;

  public Attempts(Writers write, Journal journal, Outcomes outcomes) {
    this.outcomes = outcomes;
    this.write = write;
    this.pool = write.state();
    this.journal = journal;
    this.rosters = new GangRosters(write.gangs, journal);
  }

  /** Starts the lowest ready instance of each spot's variant. */
  public void start(List<Spot> spots) {
    for (int i = 0; i < spots.size(); i++) {
      start(firstReady(spots.get(i).variant()), spots.get(i));
    }
  }

  public Instance firstReady(Variant variant) {
    return write.instances.take(variant.job, variant.ready().first());
  }

  public void start(Instance instance, Spot spot) {
    Attempt attempt = write.attempts.start(instance, spot);
    journal.placed(attempt);
    Gang gang = instance.job.gang();
    if (gang == null) {
      journal.run(attempt);
    } else {
      rosters.add(gang, attempt);
    }
  }

  /** Sends the placements of the gang members started since the last call. */
  public void announceGangs() {
    rosters.announce();
  }

  /** Takes an agent's word that it is getting the attempt ready, unless that is nothing new. */
  public void preparing(Attempt attempt, TaskReport report, long heartbeat) {
    String activity = Text.clip(report.getMessage(), MAX_MESSAGE);
    if (attempt.startedMs() == Time.NONE
        && heartbeat >= attempt.reportedAt()
        && !activity.equals(attempt.preparing())) {
      write.attempts.prepare(attempt, activity, heartbeat);
    }
  }

  /** Takes an agent's word that the attempt runs, unless that is nothing new. */
  public void running(Attempt attempt, TaskReport report, long heartbeat) {
    boolean wasHealthy = attempt.healthySinceMs() != Time.NONE;
    boolean same =
        attempt.startedMs() != Time.NONE
            && wasHealthy == report.getHealthy()
            && attempt.ports().equals(report.getPorts());
    if (same || heartbeat < attempt.reportedAt()) {
      return;
    }
    write.attempts.report(attempt, report, heartbeat);
    AttemptRunning running =
        new AttemptRunning(attempt.id, attempt.instance.id, report.getHealthy());
    journal.event(attempt.job(), attempt.node, event -> event.setRunning(running));
    Rollout rollout = attempt.job().rollout();
    if (wasHealthy
        && !report.getHealthy()
        && !attempt.stopping()
        && rollout != null
        && rollout.judges(attempt)) {
      write.rollouts.fail(attempt);
      callOffSurge(attempt.instance, "it turned unhealthy in its watch");
    }
  }

  /** Gives up the replacement of an attempt that still serves, if the instance has one. */
  public void callOffSurge(Instance instance, String why) {
    Attempt serving = instance.serving();
    Attempt replacement = instance.attempt();
    if (serving != null) {
      if (replacement != null && !replacement.stopping()) {
        stop(replacement, StopCause.UPDATED, why);
      }
      write.instances.setClaim(instance, null);
      write.instances.setVariant(instance, serving.variant);
    }
  }

  /** Gives an attempt the deadline of its task's time limit as that is now. */
  public void retime(Attempt attempt) {
    write.attempts.retime(attempt);
    if (attempt.variant.task().getWarn() != null) {
      // Its agent times the warning.
      journal.run(attempt);
    }
  }

  public void stop(Attempt attempt, StopCause cause, String message) {
    stop(attempt, new AttemptStopping(attempt.id, attempt.instance.id, cause, message, null, null));
  }

  public void evict(Attempt attempt, Job evictor) {
    String message = "evicted for " + evictor.name;
    stop(
        attempt,
        new AttemptStopping(
            attempt.id,
            attempt.instance.id,
            StopCause.PREEMPTED,
            message,
            evictor.name,
            evictor.id));
  }

  private void stop(Attempt attempt, AttemptStopping stopping) {
    write.attempts.stop(attempt, stopping.getCause());
    journal.event(attempt.job(), attempt.node, event -> event.setStopping(stopping));
    if (attempt.told()) {
      journal.stop(attempt);
    }
  }

  /** Tells the agent of an attempt that has lingered to stop it. */
  public void endLingering(Attempt attempt) {
    write.attempts.endLingering(attempt);
    journal.stop(attempt);
  }

  /** Ends an attempt as its agent has reported. */
  public void end(Attempt attempt, TaskReport report) {
    ByteBuffer result =
        report.getOutcome() == Outcome.EXITED && !attempt.job().service()
            ? report.getResult()
            : null;
    if (result != null && result.remaining() > Limits.RESULT_BYTES) {
      end(
          attempt,
          Outcome.BAD_RESULT,
          report.getExitCode(),
          Limits.resultTooLarge(result.remaining()),
          report.getUsage());
      return;
    }
    end(attempt, report.getOutcome(), report.getExitCode(), report.getMessage(), report.getUsage());
    if (result != null) {
      outcomes.result(attempt.instance, result);
    }
  }

  /** Gives an attempt up. The caller tells the agent, since on a lost node it may still run. */
  public void lose(Attempt attempt, String detail) {
    end(attempt, Outcome.LOST, null, detail, null);
  }

  private void end(
      Attempt attempt,
      Outcome outcome,
      @Nullable Integer exitCode,
      String detail,
      @Nullable Usage usage) {
    AttemptEnd end = new AttemptEnd(attempt, outcome, exitCode);
    PastAttempt past =
        new PastAttempt(
            attempt.id,
            attempt.node.name,
            attempt.placedMs,
            pool.nowMs(),
            outcome,
            attempt.stopCause(),
            exitCode,
            end.describe(Text.clip(detail, MAX_MESSAGE)),
            usage);
    end.apply(write, past);
    journal.ended(attempt, past, end.failure());
  }

  /** Keeps a spot until what is leaving its node, and the given attempts, count as stuck. */
  public void claim(Instance instance, Spot spot, Collection<Attempt> awaited) {
    long expiresMs =
        Stream.concat(spot.node().attempts().stream(), awaited.stream())
            .filter(Attempt::leaving)
            .mapToLong(Attempt::stuckAtMs)
            .max()
            .orElse(pool.nowMs());
    write.instances.setClaim(instance, Claim.of(spot, expiresMs));
  }
}
