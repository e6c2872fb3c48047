package dev.berth.benchmarks.kafka;

import com.fasterxml.jackson.databind.JsonNode;
import dev.berth.benchmarks.core.Benchmark;
import dev.berth.benchmarks.core.Figures;
import dev.berth.benchmarks.core.Jvm;
import dev.berth.benchmarks.core.Miscount;
import dev.berth.benchmarks.core.Samples;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Command;

/** Real processes through {@code berth dev}, submitted over HTTP. */
@Command(name = "launch", description = "1,000 tasks through berth dev, against xargs -P 64.")
public final class LaunchBenchmark extends Benchmark {
  private static final int SLOTS = 64;
  private static final int WARM_UP_ROUNDS = 2;
  private static final double IDLE_SECONDS = 0.25;

  /** So little that the slots, and not the machine's cores, limit how many run at once. */
  private static final Map<String, String> RESOURCES = Map.of("cpu", "1m");

  private int jobs;

  @Override
  protected void measure(Figures report) throws IOException, InterruptedException {
    Samples ours = new Samples();
    Samples watched = new Samples();
    Samples xargs = new Samples();
    boolean hasCgroups;
    Samples startMs = new Samples();
    Samples statusSeconds = new Samples();
    try (Scratch scratch = new Scratch();
        Dev dev = new Dev(scratch.path().resolve("dev"), "auto");
        Dev plain = new Dev(scratch.path().resolve("plain"), "none")) {
      hasCgroups = dev.hasCgroups();
      for (int round = -WARM_UP_ROUNDS; round < roundsOr(5); round++) {
        (round < 0 ? new Samples() : ours).add(throughBerth(dev, sized(1_000)));
        // What Berth still has to tidy up must not slow xargs.
        Wait.seconds(1);
        (round < 0 ? new Samples() : watched).add(throughBerth(plain, sized(1_000)));
        Wait.seconds(1);
        (round < 0 ? new Samples() : xargs).add(throughXargs(scratch.path(), sized(1_000)));
      }
      for (int i = 0; i < sized(21); i++) {
        Wait.seconds(IDLE_SECONDS);
        startMs.add(submitToStartMs(dev, scratch.path()));
      }
      for (int i = 0; i < sized(7); i++) {
        long startNs = System.nanoTime();
        dev.status();
        statusSeconds.add(Jvm.secondsSince(startNs));
      }
    }
    report.show("Berth, until the job shows as succeeded", ours, "s");
    report.show("the same with --isolation none", watched, "s");
    report.show("xargs -P 64", xargs, "s");
    report.show("submission to start, when idle", startMs, "ms");
    report.show("berth status", statusSeconds, "s");
    report.putRatio("vsXargs", ours, xargs);
    if (hasCgroups) {
      report.putRatio("vsNoCgroups", ours, watched);
    }
    report.put("submitToStartMs", startMs.median());
    report.put("statusSeconds", statusSeconds.median());
  }

  private double throughBerth(Dev dev, int tasks) throws IOException, InterruptedException {
    String name = "true" + ++jobs;
    long startNs = System.nanoTime();
    dev.submit(
        Map.of(
            "name", name,
            "command", List.of("/bin/true"),
            "instances", tasks,
            "maxRunning", SLOTS,
            "resources", RESOURCES));
    JsonNode job = dev.awaitSuccess(name);
    double seconds = Jvm.secondsSince(startNs);
    Miscount.expect("starts", tasks, job.path("starts").asLong());
    return seconds;
  }

  private static double throughXargs(Path scratch, int tasks)
      throws IOException, InterruptedException {
    Path lines = Files.writeString(scratch.resolve("lines"), "x\n".repeat(tasks));
    long startNs = System.nanoTime();
    Dev.run(
        new ProcessBuilder("xargs", "-P", String.valueOf(SLOTS), "-n", "1", "/bin/true")
            .redirectInput(lines.toFile()));
    return Jvm.secondsSince(startNs);
  }

  /** The task itself says when it started, by the same machine's clock. It needs GNU date. */
  private double submitToStartMs(Dev dev, Path scratch) throws IOException, InterruptedException {
    String name = "start" + ++jobs;
    Path stamp = scratch.resolve(name);
    List<String> command = List.of("/bin/sh", "-c", "exec date +%s%N >\"$0\"", stamp.toString());
    Instant sent = Instant.now();
    dev.submit(Map.of("name", name, "command", command, "resources", RESOURCES));
    // Asking the gateway at once would compete with the start for the CPU.
    Wait.until("the task to start", () -> Files.exists(stamp));
    dev.awaitSuccess(name);
    Instant started = Instant.EPOCH.plusNanos(Long.parseLong(Files.readString(stamp).strip()));
    return Duration.between(sent, started).toNanos() / 1e6;
  }
}
