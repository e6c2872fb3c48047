package dev.berth.agent;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.berth.avro.Outcome;
import dev.berth.schemas.spec.Durations;
import dev.berth.schemas.spec.Quantities;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.util.Objects;

/** Says how an attempt ended, from its files alone, so that a later agent would say the same. */
final class Endings {
  private static final int NOT_FOUND = 127;
  private static final int STDERR_BYTES = 1_024;

  private final AgentSettings settings;
  private final DataDirectory data;
  private final String bootId;

  Endings(AgentSettings settings, DataDirectory data, String bootId) {
    this.settings = settings;
    this.data = data;
    this.bootId = bootId;
  }

  AttemptStatus.Cause of(AttemptRecord record, AttemptStatus status, AttemptFiles files) {
    AttemptStatus.Cause cause = status.cause();
    Integer exitCode = status.exitCode();
    if (cause != null && cause.outcome() == Outcome.DISCONNECTED && cause.message().isEmpty()) {
      long afterMs = Objects.requireNonNullElse(record.disconnectAfterMs(), 0L);
      return end(
          cause.outcome(), "the node delivered no heartbeat for " + Durations.format(afterMs));
    }
    if (cause != null) {
      boolean outlasted = status.started() != null && Objects.equals(exitCode, 128 + 9);
      return outlasted && cause.outcome() == Outcome.STOPPED
          ? end(
              cause.outcome(),
              "killed, as it was still running %s after TERM"
                  .formatted(Durations.format(record.stopGraceMs())))
          : cause;
    }
    if (exitCode == null) {
      return end(
          Outcome.LOST,
          !record.bootId().equals(bootId)
              ? "the node was restarted"
              : status.inherited()
                  ? "the agent's data directory was copied or restored"
                  : "its supervisor was killed, so its exit code is not known");
    }
    if (status.started() == null) {
      return end(
          Outcome.START_FAILED,
          "cannot write to %s, on a disk with %s free"
              .formatted(files.directory(), bytes(data.freeBytes())));
    }
    String complaint = exitCode == NOT_FOUND ? firstErrorLine(files) : "";
    if (complaint.startsWith(Shell.CANNOT_START)) {
      return end(Outcome.START_FAILED, complaint.substring(Shell.CANNOT_START.length()));
    }
    return end(
        Outcome.EXITED,
        complaint.startsWith(Host.SHELL + ":") && complaint.endsWith("not found")
            ? complaint
            : remark(files, exitCode));
  }

  private String remark(AttemptFiles files, int exitCode) {
    if (exitCode != 0 && data.freeBytes() < settings.minFreeBytes()) {
      return "the node's disk is full, with %s free under %s"
          .formatted(bytes(data.freeBytes()), settings.dataDir());
    }
    return AttemptLog.hasDropped(files)
        ? "its output passed %s, so the node dropped some that it had not sent"
            .formatted(bytes(settings.maxOutputBytes()))
        : "";
  }

  private static String firstErrorLine(AttemptFiles files) {
    try (InputStream stderr = Files.newInputStream(files.stderr())) {
      return new String(stderr.readNBytes(STDERR_BYTES), UTF_8).lines().findFirst().orElse("");
    } catch (IOException e) {
      return "";
    }
  }

  /** Rounded down to the unit that a person would use. */
  static String bytes(long bytes) {
    long unit = bytes >= 10 << 20 ? 1 << 20 : bytes >= 10 << 10 ? 1 << 10 : 1;
    return Quantities.format("memory", bytes / unit * unit);
  }

  private static AttemptStatus.Cause end(Outcome outcome, String message) {
    return new AttemptStatus.Cause(outcome, message);
  }
}
