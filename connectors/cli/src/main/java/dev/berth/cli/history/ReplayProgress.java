package dev.berth.cli.history;

import dev.berth.cli.simulation.ProgressBar;
import dev.berth.simulator.replay.PoolReplay;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One bar while the log is read, and another while it is played. */
final class ReplayProgress implements PoolReplay.Progress, AutoCloseable {
  private final long nowMs;
  private @Nullable ProgressBar reading;
  private @Nullable ProgressBar playing;
  private long firstMs;

  ReplayProgress(long nowMs) {
    this.nowMs = nowMs;
  }

  void read(long timeMs) {
    if (reading == null) {
      firstMs = timeMs;
      reading = new ProgressBar(seconds(nowMs), "seconds of the log read");
    }
    reading.accept(seconds(Math.min(timeMs, nowMs)));
  }

  private int seconds(long timeMs) {
    return (int) (Math.max(0, timeMs - firstMs) / 1000);
  }

  @Override
  public void played(int commands, int total) {
    if (playing == null) {
      playing = new ProgressBar(total, "commands replayed");
    }
    playing.accept(commands);
  }

  @Override
  public void close() {
    Stream.of(reading, playing).filter(Objects::nonNull).forEach(ProgressBar::close);
  }
}
