package dev.berth.benchmarks.core;

import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** What all benchmarks share: their options, and a report that ends with one line of JSON. */
@Command(mixinStandardHelpOptions = true, showDefaultValues = true)
public abstract class Benchmark implements Callable<Integer> {
  @Option(names = "--size", description = "Multiplies the workload. Targets hold for 1.")
  private double size = 1;

  @Option(names = "--rounds", description = "Measured rounds; 0 for the benchmark's own number.")
  private int rounds;

  protected abstract void measure(Figures report) throws Exception;

  protected final double size() {
    return size;
  }

  protected final int sized(int count) {
    return (int) Math.max(1, Math.round(count * size));
  }

  protected final int roundsOr(int usual) {
    return rounds > 0 ? rounds : usual;
  }

  @Override
  public final Integer call() throws Exception {
    Figures report = new Figures();
    measure(report);
    if (size != 1) {
      report.put("size", size);
    }
    System.out.println(report.json());
    return 0;
  }
}
