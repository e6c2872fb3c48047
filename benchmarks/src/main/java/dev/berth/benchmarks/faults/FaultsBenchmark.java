package dev.berth.benchmarks.faults;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.apache.kafka.common.utils.Utils;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The fault run as a command. Unlike a timing, it prints its last line when it fails too. */
@Command(
    name = "faults",
    description =
        "Kills and freezes real schedulers, agents, broker and registry under real tasks.",
    mixinStandardHelpOptions = true,
    showDefaultValues = true)
public final class FaultsBenchmark implements Callable<Integer> {
  @Option(names = "--faults", description = "At least this many.")
  private int faults = 30;

  @Option(names = "--tasks", description = "Batch tasks in all.")
  private int tasks = 2_000;

  @Option(names = "--seed", description = "Picks the jobs, the victims and the delays.")
  private long seed = 1;

  @Override
  public Integer call() throws IOException, InterruptedException {
    if (faults < 1 || tasks < 1 || faults > 1_000 || tasks > 1_000_000) {
      System.err.println("expected 1 to 1000 --faults and 1 to 1000000 --tasks");
      return 2;
    }
    Path directory = Files.createTempDirectory("berth-faults");
    FaultRun.Result result = new FaultRun(directory, seed, System.out::println).run(faults, tasks);
    Verdict verdict = result.verdict();
    Stream.of(verdict.lost(), verdict.doubled(), verdict.wronglyStopped())
        .forEach(findings -> findings.forEach(System.out::println));
    boolean clean = verdict.isClean() && result.crashes() == 0;
    if (clean) {
      Utils.delete(directory.toFile());
    } else {
      System.out.println("the parts' logs and data are in " + directory);
    }
    System.out.printf(
        Locale.ROOT,
        "{\"faults\":%d,\"lost\":%d,\"doubled\":%d,\"wronglyStopped\":%d,\"takeoverSeconds\":%.1f,"
            + "\"takeoverMedianSeconds\":%.1f,\"tasks\":%d,\"attempts\":%d,\"cutShort\":%d,"
            + "\"nodesLost\":%d,\"crashes\":%d,\"seed\":%d}%n",
        result.faults(),
        verdict.lost().size(),
        verdict.doubled().size(),
        verdict.wronglyStopped().size(),
        result.takeoverSeconds().percentile(100),
        result.takeoverSeconds().median(),
        tasks,
        result.attempts(),
        result.cutShort(),
        result.nodesLost(),
        result.crashes(),
        seed);
    return clean ? 0 : 1;
  }
}
