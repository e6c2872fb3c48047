package dev.berth.benchmarks.kafka;

import dev.berth.benchmarks.core.Benchmark;
import dev.berth.benchmarks.core.Figures;
import dev.berth.benchmarks.core.Miscount;
import dev.berth.benchmarks.core.Samples;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import picocli.CommandLine.Command;

/** Each side runs in its own process, at the same time, with no input. */
@Command(name = "idle", description = "CPU of an idle scheduler against the idle bare topology.")
public final class IdleBenchmark extends Benchmark {
  private static final double WARM_UP_SECONDS = 15;
  private static final double ROUND_SECONDS = 6;

  @Override
  protected void measure(Figures report) throws IOException {
    Samples ours = new Samples();
    Samples theirs = new Samples();
    try (LocalKafka site = new LocalKafka(Map.of());
        var berth = new SideProcess(Side.BERTH, site.newInstallation(), site.newDirectory());
        var bare =
            new SideProcess(Side.BARE_AT_REST, site.newInstallation(), site.newDirectory())) {
      Wait.until("both sides", () -> berth.isActive() && bare.isActive());
      Wait.seconds(WARM_UP_SECONDS * size());
      double seconds = ROUND_SECONDS * size();
      for (int round = 0; round < roundsOr(5); round++) {
        Duration berthBefore = berth.cpuTime();
        Duration bareBefore = bare.cpuTime();
        Wait.seconds(seconds);
        ours.add(berth.cpuTime().minus(berthBefore).toMillis() / 10.0 / seconds);
        theirs.add(bare.cpuTime().minus(bareBefore).toMillis() / 10.0 / seconds);
      }
      Miscount.check(berth.isActive(), "the scheduler had stopped");
    }
    report.show("Berth", ours, "% of a core");
    report.show("bare topology", theirs, "% of a core");
    report.putRatio("cpuVsBare", ours, theirs);
  }
}
