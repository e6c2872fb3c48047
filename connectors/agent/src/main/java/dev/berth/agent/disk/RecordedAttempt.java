package dev.berth.agent.disk;

import dev.berth.agent.node.Linux;
import java.io.IOException;

/** An attempt as its directory has it. The status is kept in step with the file. */
public record RecordedAttempt(AttemptRecord record, AttemptFiles files, AttemptStatus status) {

  public static RecordedAttempt read(AttemptFiles files) throws IOException {
    return new RecordedAttempt(files.readRecord(), files, files.readStatus());
  }

  /** With its id, this names the attempt. It is 0 if no placement has said. */
  public long placedMs() {
    return record.placedMs() != 0 ? record.placedMs() : status.placedMs();
  }

  public boolean hasStarted() {
    return status.started() != null;
  }

  /** Whether its processes, if it has any, are this directory's to look after. */
  public boolean isLocal() {
    return record.bootId().equals(Linux.bootId()) && !status.inherited();
  }

  /** Takes in what the supervisor has written. */
  public void refresh() {
    files.readStatusInto(status);
  }

  public void note(String line) {
    files.note(line);
    status.apply(line);
  }

  public void noteStop(AttemptOutcome cause, long killAtMs) {
    note("stopping %s %s %s".formatted(cause.outcome(), killAtMs, cause.message()));
  }

  /** Makes sure that the task never starts, unless it just has. */
  public void forestall(AttemptOutcome cause) {
    String line = "unstarted " + cause.outcome() + " " + cause.message();
    if (files.forestall(line)) {
      status.blame(cause);
    } else {
      refresh();
    }
  }
}
