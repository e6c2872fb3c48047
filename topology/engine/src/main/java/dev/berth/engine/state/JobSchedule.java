package dev.berth.engine.state;

import dev.berth.avro.RunResult;
import dev.berth.avro.state.StepTime;
import dev.berth.avro.state.StoredJob;
import dev.berth.avro.state.StoredSchedule;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The part of a job that has runs and no instances: a cron job, or a step that follows one. */
public final class JobSchedule {
  private final StoredJob stored;
  List<Job> liveRuns = List.of();

  JobSchedule(StoredJob stored) {
    this.stored = stored;
    if (stored.getSchedule() == null) {
      stored.setSchedule(newRecord(List.of()));
    }
  }

  static StoredSchedule newRecord(List<String> follows) {
    return new StoredSchedule(follows, List.of(), null, 0);
  }

  /** The cron jobs and steps whose runs it follows, by name. A cron job has none. */
  public List<String> follows() {
    return List.copyOf(stored.getSchedule().getFollows());
  }

  /** The times for which a step has heard from a parent and has no run yet, the oldest first. */
  public List<StepTime> times() {
    return List.copyOf(stored.getSchedule().getTimes());
  }

  public @Nullable Long lastSuccessMs() {
    return stored.getSchedule().getLastSuccessMs();
  }

  /** Since the last run that started. */
  public int skippedRuns() {
    return stored.getSchedule().getSkippedRuns();
  }

  public long nextRunMs() {
    return stored.getNextRunMs();
  }

  /** How its last runs ended, the newest first. */
  public List<RunResult> lastRuns() {
    return List.copyOf(stored.getLastRuns());
  }

  /** How many runs it has started. */
  public long runs() {
    return stored.getRuns();
  }
}
