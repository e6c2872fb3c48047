package dev.berth.streams;

import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;

/** What the partitions say of themselves, for any thread to read. */
final class PartitionsHealth {
  /** Work that is this late is stuck, whatever the cause. */
  static final long STALL_MS = 15_000;

  private static final long SKEW_SHOWN_MS = 60_000;

  /** Completes, with a line that says why, when a partition can never run on these topics. */
  final CompletableFuture<String> refusal = new CompletableFuture<>();

  /** Set from when a partition is closed to be read again, until Streams runs once more. */
  volatile boolean reopening;

  private final InstantSource clock;
  private final Set<Report> reports = ConcurrentHashMap.newKeySet();
  private volatile long skewShownUntilMs;

  /** One partition's part, for as long as it is open. */
  final class Report {
    /** Why each frozen pool is. */
    final Map<String, String> frozen = new ConcurrentSkipListMap<>();

    /** When its oldest unfinished work was due. */
    volatile long dueMs = Long.MAX_VALUE;

    volatile boolean running;

    void close() {
      reports.remove(this);
    }
  }

  PartitionsHealth(InstantSource clock) {
    this.clock = clock;
  }

  Report open() {
    Report report = new Report();
    reports.add(report);
    return report;
  }

  void sawStampAhead(long nowMs) {
    skewShownUntilMs = nowMs + SKEW_SHOWN_MS;
  }

  boolean allRunning() {
    return reports.stream().allMatch(report -> report.running) && !reopening;
  }

  boolean stalled() {
    long nowMs = clock.millis();
    return reports.stream().anyMatch(report -> report.dueMs < nowMs - STALL_MS);
  }

  boolean anyFrozen() {
    return reports.stream().anyMatch(report -> !report.frozen.isEmpty());
  }

  List<String> problems() {
    List<String> problems = new ArrayList<>();
    if (stalled()) {
      problems.add(
          "the scheduler is more than 15 s behind; check Kafka, and look for a transaction that was"
              + " left open on the heartbeats topic");
    }
    reports.forEach(report -> problems.addAll(report.frozen.values()));
    if (clock.millis() < skewShownUntilMs) {
      problems.add(
          "a broker's clock is more than 5 s ahead of this machine's, so the scheduler goes by its"
              + " own; set both right");
    }
    return problems;
  }
}
