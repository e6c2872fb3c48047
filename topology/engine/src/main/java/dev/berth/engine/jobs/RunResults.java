package dev.berth.engine.jobs;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.berth.avro.Condition;
import dev.berth.avro.JobChange;
import dev.berth.avro.JobState;
import dev.berth.avro.RunResult;
import dev.berth.avro.state.StepTime;
import dev.berth.engine.events.Journal;
import dev.berth.engine.state.Job;
import dev.berth.engine.state.Pool;
import dev.berth.engine.state.Writers;
import dev.berth.schemas.spec.Codes;
import dev.berth.schemas.spec.Text;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Tells a cron job or step what has become of its runs, and the steps that follow it too. */
final class RunResults {
  private static final int MAX_MESSAGE = 200;

  /** For so many scheduled times, a step waits to hear from the rest of its parents. */
  private static final int MOST_TIMES = 100;

  /** A run, which may have been refused, and the scheduled times that it stands for. */
  record Run(String name, long dueMs, long untilMs) {
    static Run of(Job run) {
      return new Run(run.name, run.dueMs(), run.untilMs());
    }
  }

  private final Writers write;
  private final Pool pool;
  private final Journal journal;

  RunResults(Writers write, Journal journal) {
    this.write = write;
    this.pool = write.state();
    this.journal = journal;
  }

  /** Under {@code each}, a step's run goes along with its parent's. */
  void began(Job parent, Job run) {
    for (Job step : pool.followersOf(parent)) {
      if (conditionOf(step, parent) == Condition.EACH) {
        met(step, parent, Run.of(run), run.name);
      }
    }
  }

  void ended(Job parent, Job run) {
    JobState state = requireNonNull(run.verdict());
    show(parent, run.name, run.id, state, run.message(), run.round() > 0);
    for (Job step : pool.followersOf(parent)) {
      Condition condition = conditionOf(step, parent);
      if (condition != Condition.EACH) {
        if (Dependencies.isMet(condition, run) && write.schedules.countFor(run, step)) {
          met(step, parent, Run.of(run), "");
        }
      } else if (state == JobState.SUCCEEDED && remembers(step, run)) {
        // The run may be forgotten before the step's can start.
        met(step, parent, Run.of(run), "");
      }
    }
  }

  /** A run that could not even be submitted has failed. */
  void refused(Job parent, Run run, String message) {
    show(parent, run.name(), 0, JobState.REJECTED, message, false);
    for (Job step : pool.followersOf(parent)) {
      Condition condition = conditionOf(step, parent);
      if (condition == Condition.FAILURE || condition == Condition.END) {
        met(step, parent, run, "");
      }
    }
  }

  private void show(
      Job parent, String name, long jobId, JobState state, String message, boolean retried) {
    String cause = Text.clip(message, MAX_MESSAGE);
    write.schedules.recordRun(
        parent, new RunResult(name, jobId, state, pool.nowMs(), cause), retried);
    String words = name + " " + Codes.of(state) + (cause.isEmpty() ? "" : ": " + cause);
    journal.changed(parent, JobChange.RUN_ENDED, "", words);
  }

  private static Condition conditionOf(Job step, Job parent) {
    return requireNonNull(step.spec().getAfter().get(parent.name));
  }

  private static @Nullable StepTime timeOf(Job step, long dueMs) {
    return requireNonNull(step.schedule()).times().stream()
        .filter(time -> time.getDueMs() == dueMs)
        .findAny()
        .orElse(null);
  }

  private static boolean remembers(Job step, Job run) {
    return requireNonNull(step.schedule()).times().stream()
        .anyMatch(time -> time.getMet().containsValue(run.name));
  }

  /**
   * A run that has caught up counts for the first time in its stretch that the other parents have
   * too.
   */
  private StepTime timeMeant(Job step, Job parent, Run run) {
    if (run.untilMs() > run.dueMs()) {
      StepAncestry ancestry = new StepAncestry(pool, step.spec());
      long sharedMs = ancestry.firstSharedMs(run.dueMs());
      if (sharedMs > run.dueMs() && sharedMs <= run.untilMs()) {
        return new StepTime(sharedMs, ancestry.runSuffix(sharedMs), Map.of(), run.untilMs());
      }
    }
    return new StepTime(
        run.dueMs(), run.name().substring(parent.name.length()), Map.of(), run.untilMs());
  }

  private void met(Job step, Job parent, Run run, String awaitedRun) {
    StepTime meant = timeMeant(step, parent, run);
    StepTime before = requireNonNullElse(timeOf(step, meant.getDueMs()), meant);
    Map<String, String> met = new TreeMap<>(before.getMet());
    met.put(parent.name, awaitedRun);
    List<StepTime> times = new ArrayList<>(requireNonNull(step.schedule()).times());
    times.remove(before);
    times.add(
        new StepTime(
            before.getDueMs(),
            before.getSuffix(),
            met,
            Math.min(before.getUntilMs(), run.untilMs())));
    times.sort(Comparator.comparingLong(StepTime::getDueMs));
    if (times.size() > MOST_TIMES) {
      times.remove(leastNeeded(step, times));
    }
    write.schedules.setTimes(step, times);
  }

  private StepTime leastNeeded(Job step, List<StepTime> times) {
    // A parent that runs more often than another leaves times that can never be met.
    StepAncestry ancestry = new StepAncestry(pool, step.spec());
    int parents = requireNonNull(step.schedule()).follows().size();
    StepTime oldest =
        times.stream()
            .filter(time -> time.getMet().size() < parents && !ancestry.allDueAt(time.getDueMs()))
            .findFirst()
            .orElse(times.get(0));
    if (oldest.getMet().size() == parents) {
      write.schedules.runSkipped(step);
      journal.changed(
          step,
          JobChange.RUN_SKIPPED,
          "",
          "skipped %s%s, since %d later runs wait too"
              .formatted(step.name, oldest.getSuffix(), MOST_TIMES));
    }
    return oldest;
  }
}
