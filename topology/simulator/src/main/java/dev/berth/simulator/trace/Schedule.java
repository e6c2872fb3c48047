package dev.berth.simulator.trace;

import java.io.IOException;
import java.io.Writer;
import java.util.List;
import java.util.function.ToDoubleFunction;

/** When each job of a log started, in the log's seconds, and the usual measures of that. */
public record Schedule(int processors, List<Start> starts) {
  /** Runs shorter than this count as this long, so that they cannot dominate the slowdown. */
  private static final double SHORT_RUN_SECONDS = 10;

  public record Start(WorkloadLog.Job job, long seconds) {
    long waitSeconds() {
      return seconds - job.submitSeconds();
    }

    long endSeconds() {
      return seconds + job.runSeconds();
    }
  }

  public double boundedSlowdown() {
    return mean(
        start -> {
          double run = (double) start.job.runSeconds();
          return Math.max(1, (start.waitSeconds() + run) / Math.max(run, SHORT_RUN_SECONDS));
        });
  }

  public double meanWaitSeconds() {
    return mean(Start::waitSeconds);
  }

  public long longestWaitSeconds() {
    return starts.stream().mapToLong(Start::waitSeconds).max().orElse(0);
  }

  /** From the first submission to the last exit, in percent. */
  public double utilisationPercent() {
    long first = starts.stream().mapToLong(start -> start.job.submitSeconds()).min().orElse(0);
    long last = starts.stream().mapToLong(Start::endSeconds).max().orElse(1);
    double work = starts.stream().mapToDouble(s -> 1.0 * s.job.runSeconds() * s.job.width()).sum();
    return 100 * work / processors / (last - first);
  }

  public void writeCsv(Writer out) throws IOException {
    out.write("job,start\n");
    for (Start start : starts) {
      out.write(start.job.number() + "," + start.seconds + "\n");
    }
  }

  private double mean(ToDoubleFunction<Start> measure) {
    return starts.stream().mapToDouble(measure).average().orElse(0);
  }
}
