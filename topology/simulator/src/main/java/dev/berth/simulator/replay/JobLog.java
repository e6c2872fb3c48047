package dev.berth.simulator.replay;

import dev.berth.avro.AttemptEnded;
import dev.berth.avro.AttemptPlaced;
import dev.berth.avro.AttemptRunning;
import dev.berth.avro.AttemptStopping;
import dev.berth.avro.Event;
import dev.berth.avro.JobSpec;
import dev.berth.avro.JobSubmitted;
import dev.berth.avro.Outcome;
import dev.berth.avro.TaskSpec;
import dev.berth.schemas.spec.Specs;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Gathers the log's jobs and their attempts, and makes stand-ins for jobs that it lacks. */
final class JobLog {
  private record Live(LoggedAttempt attempt, String node, Map<String, Long> resources) {}

  private record InstanceId(long jobId, int instance) {}

  private final List<Input> inputs;
  private final LoggedSpecs specs;
  private final NodeLog nodes;
  private final RunTimes runTimes;
  private final Unknowns unknowns;
  private final Stretch stretch;
  private final Map<Long, LoggedJob> byId = new HashMap<>();
  private final Map<String, LoggedJob> byName = new HashMap<>();
  private final Map<Long, Live> live = new HashMap<>();
  private final Map<InstanceId, LoggedAttempt> lastOfStandIns = new HashMap<>();

  /** The attempts that were live when the stretch began. */
  final Set<LoggedAttempt> atStart = new LinkedHashSet<>();

  JobLog(
      List<Input> inputs,
      LoggedSpecs specs,
      NodeLog nodes,
      RunTimes runTimes,
      Unknowns unknowns,
      Stretch stretch) {
    this.inputs = inputs;
    this.specs = specs;
    this.nodes = nodes;
    this.runTimes = runTimes;
    this.unknowns = unknowns;
    this.stretch = stretch;
  }

  @Nullable LoggedJob of(Event event) {
    return byId.get(event.getJobId());
  }

  @Nullable LoggedJob named(String name) {
    return byName.get(name);
  }

  void submitted(Event event) {
    JobSubmitted submitted = event.getSubmitted();
    LoggedJob parent = submitted.getCronJob() == null ? null : byName.get(submitted.getCronJob());
    LoggedJob job =
        new LoggedJob(event.getJobId(), submitted, specs.usable(submitted.getSpec()), parent);
    job.schedule = job.spec.getCron() != null;
    job.spec
        .getAfter()
        .forEach(
            (name, condition) -> {
              LoggedJob other = byName.get(name);
              if (other != null) {
                job.after.put(other, condition);
                job.schedule |= other.schedule;
              } else if (event.getTimeMs() < stretch.untilMs()) {
                unknowns.add(Unknowns.Kind.DEPENDENCIES, job.name() + " after " + name);
              }
              job.cutOff |= other == null || other.cutOff;
            });
    if (parent != null) {
      parent.schedule = true;
      parent.runs.put(job.name().substring(parent.name().length()), job);
      job.scheduled = !parent.cutOff;
    }
    if (!job.scheduled) {
      inputs.add(new Input.Arrival(event.getTimeMs(), job));
    }
    byId.put(event.getJobId(), job);
    byName.put(job.name(), job);
  }

  void placed(Event event, long wholeSinceMs) {
    AttemptPlaced placed = event.getPlaced();
    LoggedJob known = of(event);
    LoggedJob job = known != null ? known : standIn(event, wholeSinceMs);
    LoggedAttempt attempt = new LoggedAttempt(job, event.getTimeMs());
    job.tries(job.standIn ? 0 : placed.getInstance(), job.updates).attempts.add(attempt);
    job.firstReadyMs = Math.min(job.firstReadyMs, placed.getWaitingSinceMs());
    live.put(placed.getAttemptId(), new Live(attempt, event.getNode(), placed.getResources()));
    if (job.standIn) {
      lastOfStandIns.put(new InstanceId(job.key, placed.getInstance()), attempt);
    }
    if (attempt.placedMs < stretch.sinceMs()) {
      atStart.add(attempt);
    }
    nodes.placed(
        event.getNode(),
        placed,
        Specs.taskOf(job.spec, placed.getInstance()).getHandler(),
        wholeSinceMs);
  }

  private LoggedJob standIn(Event event, long wholeSinceMs) {
    AttemptPlaced placed = event.getPlaced();
    JobSpec spec =
        JobSpec.newBuilder()
            .setName(event.getJob())
            .setUser(placed.getUser())
            .setQueue(placed.getQueue())
            .setTask(
                TaskSpec.newBuilder()
                    .setCommand("unknown")
                    .setResources(placed.getResources())
                    .build())
            .build();
    JobSubmitted submitted =
        JobSubmitted.newBuilder()
            .setRequestId("")
            .setSpec(spec)
            .setInstances(1)
            .setVerified(true)
            .build();
    LoggedJob job = new LoggedJob(event.getJobId(), submitted, specs.usable(spec), null);
    job.standIn = true;
    LoggedAttempt before = lastOfStandIns.get(new InstanceId(job.key, placed.getInstance()));
    long readyMs =
        Math.max(
            Math.max(placed.getWaitingSinceMs(), wholeSinceMs),
            before == null ? 0 : before.endedMs);
    inputs.add(new Input.Arrival(Math.min(readyMs, event.getTimeMs()), job));
    if (event.getTimeMs() < stretch.untilMs()) {
      unknowns.add(Unknowns.Kind.SUBMISSIONS, event.getJob());
    }
    return job;
  }

  void running(AttemptRunning running, long timeMs) {
    Live found = live.get(running.getAttemptId());
    if (found != null) {
      LoggedAttempt attempt = found.attempt();
      attempt.reports.add(
          new LoggedAttempt.Health(timeMs - attempt.placedMs, running.getHealthy()));
    }
  }

  void stopping(AttemptStopping stopping, long timeMs) {
    Live found = live.get(stopping.getAttemptId());
    if (found != null) {
      found.attempt().stoppingMs = timeMs;
      found.attempt().workedUntilMs = timeMs;
      found.attempt().stopCause = stopping.getCause();
    }
  }

  void ended(AttemptEnded ended, long timeMs, long nodeTimeoutMs) {
    Live found = live.remove(ended.getAttemptId());
    if (found == null) {
      return;
    }
    nodes.freed(found.node(), found.resources());
    LoggedAttempt attempt = found.attempt();
    attempt.outcome = ended.getOutcome();
    attempt.exitCode = ended.getExitCode();
    attempt.lostWithNode =
        ended.getOutcome() == Outcome.LOST && ended.getMessage().startsWith("was lost w");
    attempt.workedUntilMs =
        Math.min(attempt.workedUntilMs, timeMs - (attempt.lostWithNode ? nodeTimeoutMs : 0));
    end(attempt, timeMs);
    runTimes.learn(attempt);
  }

  private void end(LoggedAttempt attempt, long timeMs) {
    attempt.endedMs = timeMs;
    if (attempt.job.standIn || attempt.outcome == null) {
      // Whatever came next is in the log as an attempt of its own.
      attempt.outcome = Outcome.EXITED;
      attempt.exitCode = 0;
    }
    if (!attempt.liveBefore(stretch.sinceMs())) {
      atStart.remove(attempt);
    }
  }

  /**
   * A batch attempt from before a gap that is never heard of again has most likely ended in it.
   *
   * @param wholeSinceMs the end of the last gap
   */
  void finish(long wholeSinceMs, long nowMs, Tally actual) {
    live.forEach(
        (id, found) -> {
          LoggedAttempt attempt = found.attempt();
          attempt.workedUntilMs = Math.min(attempt.workedUntilMs, nowMs);
          if (attempt.placedMs < wholeSinceMs && !attempt.job.service()) {
            end(attempt, wholeSinceMs);
            actual.endedUnseen(id, wholeSinceMs);
          }
        });
  }
}
