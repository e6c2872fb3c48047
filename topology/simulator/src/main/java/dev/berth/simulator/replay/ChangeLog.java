package dev.berth.simulator.replay;

import dev.berth.avro.Action;
import dev.berth.avro.ChangeJob;
import dev.berth.avro.JobChanged;
import dev.berth.avro.JobSettings;
import dev.berth.avro.JobSpec;
import dev.berth.avro.UpdateState;
import dev.berth.avro.UpdateStatus;
import dev.berth.schemas.spec.IdSet;
import dev.berth.schemas.spec.Specs;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Works out which command made a change to a job. An event has the result and a message, and only
 * the message names the instances. What the scheduler did by itself, it will do again.
 */
final class ChangeLog {
  private static final Pattern IDS =
      Pattern.compile(
          "(killed|removing|changing|adding) instances? (\\d+(?:[-,]\\d+)*)(,\\.\\.\\.)?");

  private final List<Input> inputs;
  private final LoggedSpecs specs;
  private final Unknowns unknowns;

  ChangeLog(List<Input> inputs, LoggedSpecs specs, Unknowns unknowns) {
    this.inputs = inputs;
    this.specs = specs;
    this.unknowns = unknowns;
  }

  void changed(LoggedJob job, JobChanged changed, long timeMs) {
    JobSpec before = job.spec;
    if (changed.getSpec() != null) {
      job.spec = specs.usable(changed.getSpec());
    }
    switch (changed.getChange()) {
      case CANCELLED -> {
        if (!changed.getCaller().isEmpty() || !job.scheduled) {
          act(job, Action.CANCEL, timeMs);
        }
      }
      case KILLED -> act(job, Action.KILL, timeMs).setOnly(ids(job, changed, "killed").toString());
      case HELD -> act(job, Action.HOLD, timeMs);
      case RELEASED -> act(job, Action.RELEASE, timeMs);
      case RETRIED ->
          act(job, Action.RETRY, timeMs).setTaskFrom(changed.getSpec() == null ? null : job.spec);
      case UPDATED -> updated(job, before, changed, timeMs);
      case FELL_BACK, RUN_SKIPPED, RUN_ENDED, UNKNOWN -> {}
    }
  }

  private void updated(LoggedJob job, JobSpec before, JobChanged changed, long timeMs) {
    if (changed.getMessage().startsWith("set ")) {
      set(job, before, timeMs);
      return;
    }
    // So that the state which follows is not taken for a resumption.
    job.updateState = null;
    if (changed.getCaller().isEmpty()) {
      if (changed.getMessage().startsWith("rolled back by ")) {
        job.updates++;
        act(job, Action.ROLLBACK, timeMs);
      }
      return;
    }
    IdSet resized = ids(job, changed, "removing").addAll(ids(job, changed, "adding"));
    // A restart, a canary and new values in env all replace instances and show no new task.
    IdSet replaced = ids(job, changed, "changing");
    job.updates += replaced.isEmpty() && resized.isEmpty() && before.equals(job.spec) ? 0 : 1;
    boolean sameTasks = Specs.tasks(before).equals(Specs.tasks(job.spec));
    if (!resized.isEmpty() || !before.equals(job.spec)) {
      // Instances that were killed come back only if the update had them in its scope.
      boolean scoped = sameTasks && !resized.isEmpty() && job.spec.getRoles().isEmpty();
      inputs.add(
          new Input.Change(
              timeMs, job, null, job.spec, scoped ? resized.toString() : null, job.updates));
    }
    if (sameTasks && !replaced.isEmpty()) {
      act(job, Action.RESTART, timeMs).setOnly(replaced.toString());
    }
  }

  /** Leaves labels out, which decide nothing once a job has its queue. */
  private void set(LoggedJob job, JobSpec before, long timeMs) {
    JobSpec after = job.spec;
    JobSettings none = JobSettings.newBuilder().build();
    JobSettings settings =
        JobSettings.newBuilder()
            .setTimeLimitMs(limits(before).equals(limits(after)) ? null : limits(after).get(0))
            .setMaxRunning(
                ifChanged(
                    before, after, spec -> Objects.requireNonNullElse(spec.getMaxRunning(), 0)))
            .setPriority(ifChanged(before, after, JobSpec::getPriority))
            .setRetries(ifChanged(before, after, JobSpec::getRetries))
            .setQueue(ifChanged(before, after, JobSpec::getQueue))
            .build();
    if (!settings.equals(none)) {
      act(job, Action.SET, timeMs).setSettings(settings);
    }
  }

  private static List<Long> limits(JobSpec spec) {
    return Specs.tasks(spec).stream()
        .map(task -> Objects.requireNonNullElse(task.getTimeLimitMs(), 0L))
        .toList();
  }

  private static <T> @Nullable T ifChanged(
      JobSpec before, JobSpec after, Function<JobSpec, T> key) {
    return key.apply(before).equals(key.apply(after)) ? null : key.apply(after);
  }

  void updateEntered(LoggedJob job, UpdateStatus status, long timeMs) {
    UpdateState state = status.getState();
    boolean moving = state == UpdateState.ROLLING || state == UpdateState.ROLLING_BACK;
    boolean byUser =
        status.getMessage().startsWith("paused by ") || job.updateState == UpdateState.ROLLING_BACK;
    if (state == UpdateState.PAUSED && byUser) {
      act(job, Action.PAUSE, timeMs);
    } else if (state == UpdateState.ABORTED && status.getMessage().startsWith("aborted by ")) {
      act(job, Action.ABORT, timeMs);
    } else if (moving && job.updateState == UpdateState.PAUSED) {
      act(job, Action.RESUME, timeMs);
    }
    job.updateState = state;
  }

  private ChangeJob act(LoggedJob job, Action action, long timeMs) {
    ChangeJob change = new ChangeJob();
    change.setAction(action);
    inputs.add(new Input.Change(timeMs, job, change, null, null, job.updates));
    return change;
  }

  private IdSet ids(LoggedJob job, JobChanged changed, String verb) {
    for (Matcher found = IDS.matcher(changed.getMessage()); found.find(); ) {
      if (found.group(1).equals(verb)) {
        if (found.group(3) != null) {
          unknowns.add(
              Unknowns.Kind.CHANGES,
              "the log names only some instances of a change to " + job.name());
        }
        return IdSet.parse(found.group(2));
      }
    }
    return new IdSet();
  }
}
