package dev.berth.benchmarks.kafka;

import dev.berth.kafka.Connection;
import dev.berth.streams.Scheduler;
import dev.berth.streams.SchedulerSettings;
import java.nio.file.Path;
import java.time.Duration;
import java.util.function.BooleanSupplier;

/** What stands between the submissions topic and the placements topic. */
enum Side {
  BERTH,

  /** Polls every 5 ms, so that the last records of a burst are committed without delay. */
  BARE,

  /** With Streams' usual long polls, which use the least CPU. */
  BARE_AT_REST;

  /** A started side. It is active while it holds the partition. */
  record Running(Runnable stop, BooleanSupplier active) implements AutoCloseable {
    @Override
    public void close() {
      stop.run();
    }
  }

  /** Starts with the settings of {@code berth server}, and returns once it is ready. */
  Running start(Connection connection, Path dataDir) {
    SchedulerSettings settings = new SchedulerSettings(dataDir, 1, 1, 1);
    if (this != BERTH) {
      return BareTopology.start(connection, settings, this == BARE ? 5 : 100);
    }
    Scheduler scheduler = Scheduler.start(connection, settings);
    scheduler.awaitReady(Duration.ofMinutes(2));
    return new Running(
        scheduler::close,
        () -> scheduler.metrics().getOrDefault("berth_scheduler_partitions", 0.0) > 0);
  }
}
