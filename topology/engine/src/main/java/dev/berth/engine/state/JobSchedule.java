package dev.berth.engine.state;

import dev.berth.avro.RunResult;
import dev.berth.avro.state.StoredJob;
import java.util.List;

/** The part of a cron job that other jobs lack. */
public final class JobSchedule {
  private final StoredJob stored;
  List<Job> liveRuns = List.of();

  JobSchedule(StoredJob stored) {
    this.stored = stored;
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
