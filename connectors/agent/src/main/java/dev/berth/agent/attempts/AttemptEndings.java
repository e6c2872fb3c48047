package dev.berth.agent.attempts;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.berth.agent.disk.AttemptOutcome;
import dev.berth.agent.disk.AttemptRecord;
import dev.berth.agent.disk.DataDirectory;
import dev.berth.agent.disk.RecordedAttempt;
import dev.berth.agent.driver.TaskDriver;
import dev.berth.agent.node.Linux;
import dev.berth.avro.Outcome;
import dev.berth.schemas.spec.Durations;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Says how an attempt ended, from its files alone, so that a later agent would say the same. */
public final class AttemptEndings {
  private static final int NOT_FOUND = 127;
  private static final int KILLED = 128 + 9;
  private static final int STDERR_BYTES = 1_024;
  private static final int ENGINE_FAILED = 125;
  private static final Pattern ENGINE_ERROR =
      Pattern.compile("Error: unable to start container \\w+: (.*)");
  private static final Pattern INIT_ERROR =
      Pattern.compile(
          "(?:ERROR \\(catatonit:\\d+\\): failed to exec pid1:|\\[FATAL tini \\(\\d+\\)]|Error response from daemon:) (.*)");

  private final DataDirectory data;
  private final long minFreeBytes;
  private final long maxOutputBytes;

  public AttemptEndings(DataDirectory data, long minFreeBytes, long maxOutputBytes) {
    this.data = data;
    this.minFreeBytes = minFreeBytes;
    this.maxOutputBytes = maxOutputBytes;
  }

  AttemptOutcome of(RecordedAttempt attempt) {
    AttemptRecord record = attempt.record();
    AttemptOutcome cause = attempt.status().cause();
    Integer exitCode = attempt.status().exitCode();
    if (cause != null && cause.outcome() == Outcome.DISCONNECTED && cause.message().isEmpty()) {
      long afterMs = Objects.requireNonNullElse(record.disconnectAfterMs(), 0L);
      return new AttemptOutcome(
          cause.outcome(), "the node delivered no heartbeat for " + Durations.format(afterMs));
    }
    if (cause != null) {
      boolean outlasted = attempt.hasStarted() && Objects.equals(exitCode, KILLED);
      return outlasted && cause.outcome() == Outcome.STOPPED
          ? new AttemptOutcome(
              cause.outcome(),
              "killed, as it was still running %s after TERM"
                  .formatted(Durations.format(record.stopGraceMs())))
          : cause;
    }
    if (attempt.status().killedForMemory()) {
      return new AttemptOutcome(Outcome.OUT_OF_MEMORY, UsageWatch.killedMessage(record));
    }
    if (exitCode == null) {
      return new AttemptOutcome(
          Outcome.LOST,
          !record.bootId().equals(Linux.bootId())
              ? "the node was restarted"
              : attempt.status().inherited()
                  ? "the agent's data directory was copied or restored"
                  : "its supervisor was killed, so its exit code is not known");
    }
    if (!attempt.hasStarted()) {
      return AttemptOutcome.byNodeFault("cannot write to " + attempt.files().directory());
    }
    if (record.container() && exitCode != 0) {
      Matcher refusal =
          (exitCode == ENGINE_FAILED ? ENGINE_ERROR : INIT_ERROR).matcher(firstErrorLine(attempt));
      if (refusal.matches()) {
        return new AttemptOutcome(
            Outcome.START_FAILED, "cannot start its command in the container: " + refusal.group(1));
      }
    }
    String complaint = exitCode == NOT_FOUND ? firstErrorLine(attempt) : "";
    if (complaint.startsWith(TaskDriver.CANNOT_START)) {
      return new AttemptOutcome(
          Outcome.START_FAILED, complaint.substring(TaskDriver.CANNOT_START.length()));
    }
    return new AttemptOutcome(
        Outcome.EXITED,
        complaint.startsWith(Linux.SHELL + ":") && complaint.endsWith("not found")
            ? complaint
            : remark(attempt, exitCode));
  }

  /** A task could print these words itself, so they are only a reason to probe the node. */
  boolean mayBeNodeFault(RecordedAttempt attempt, AttemptOutcome end) {
    return end.nodeFault()
        || end.outcome() == Outcome.START_FAILED
        || (end.outcome() == Outcome.EXITED
            && !Objects.equals(attempt.status().exitCode(), 0)
            && firstErrorLine(attempt).startsWith("setpriv: "));
  }

  private String remark(RecordedAttempt attempt, int exitCode) {
    if (!attempt.status().cut().isEmpty()) {
      return "the node lost some of its output, which it could not write to " + data.root();
    }
    if (exitCode != 0 && data.freeBytes() < minFreeBytes) {
      return "the node's disk is full, with %s free under %s"
          .formatted(Linux.size(data.freeBytes()), data.root());
    }
    return attempt.files().hasDropped()
        ? "its output passed %s, so the node dropped some that it had not sent"
            .formatted(Linux.size(maxOutputBytes))
        : "";
  }

  private static String firstErrorLine(RecordedAttempt attempt) {
    try (InputStream stderr = Files.newInputStream(attempt.files().stderr())) {
      return new String(stderr.readNBytes(STDERR_BYTES), UTF_8).lines().findFirst().orElse("");
    } catch (IOException e) {
      return "";
    }
  }
}
