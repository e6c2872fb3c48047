package dev.berth.benchmarks.kafka;

import dev.berth.benchmarks.core.Benchmark;
import dev.berth.benchmarks.core.Figures;
import dev.berth.benchmarks.core.Jvm;
import dev.berth.benchmarks.core.Miscount;
import dev.berth.benchmarks.core.Samples;
import dev.berth.benchmarks.load.Peer;
import dev.berth.benchmarks.load.Recount;
import dev.berth.benchmarks.load.Workload;
import dev.berth.kafka.Connection;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Command;

/**
 * From the first submission sent to the last placement read, with the broker, the load and the side
 * under test on the same cores. YARN's rate is that of placing alone, in memory.
 */
@Command(name = "throughput", description = "Committed placements a second, on a real broker.")
public final class ThroughputBenchmark extends Benchmark {

  private static final int QUIET_SECONDS = 3;
  private static final Map<String, Integer> IN_BULK = Map.of("linger.ms", 5, "batch.size", 1 << 17);

  @Override
  protected void measure(Figures report) {
    try (LocalKafka site = new LocalKafka(Map.of())) {
      measureSingles(site, report);
      measureArrays(site, report);
    }
  }

  /** A round is short, and the compiler keeps one core busy through the first few. */
  private void measureSingles(LocalKafka site, Figures report) {
    Workload singles = Workload.singles(size(), 30_000);
    Samples ours = new Samples();
    Samples bare = new Samples();
    for (int round = -6; round < roundsOr(11); round++) {
      (round < 0 ? new Samples() : ours).add(rate(site, Side.BERTH, singles));
      (round < 0 ? new Samples() : bare).add(rate(site, Side.BARE, singles));
    }
    report.show("singles: Berth, committed", ours, "placements/s");
    report.show("singles: bare topology", bare, "records/s");
    report.putRatio("singlesVsBare", ours, bare);
  }

  private void measureArrays(LocalKafka site, Figures report) {
    Peer peer = Peer.yarn();
    Workload arrays = Workload.arrays(size());
    Samples ours = new Samples();
    Samples yarn = new Samples();
    for (int round = -2; round < roundsOr(3); round++) {
      (round < 0 ? new Samples() : ours).add(rate(site, Side.BERTH, arrays));
      (round < 0 ? new Samples() : yarn).add(peer.place(arrays).placingRate());
    }
    report.show("arrays: Berth, committed", ours, "placements/s");
    report.show("arrays: YARN, in memory", yarn, "placements/s");
    report.putRatio("arraysVsYarn", ours, yarn);
  }

  private static double rate(LocalKafka site, Side side, Workload workload) {
    Connection connection = site.newInstallation();
    List<Tap.Arrival> arrivals = Collections.synchronizedList(new ArrayList<>());
    long startNs;
    try (var unused = side.start(connection, site.newDirectory());
        Fleet fleet =
            new Fleet(connection, Workload.pool(), workload.nodes(), Duration.ofSeconds(5));
        Submitter submitter = new Submitter(connection, workload.submissions(), IN_BULK);
        Tap unusedTap = new Tap(connection, arrivals::add)) {
      if (side == Side.BERTH) {
        fleet.awaitKnown(Workload.QUEUES);
      }
      Jvm.collectGarbage();
      startNs = System.nanoTime();
      submitter.sendAll();
      Wait.until(
          "the placements",
          () -> arrivals.size() >= workload.tasks() || isFull(arrivals, workload));
    }
    recount(connection, side, workload, arrivals);
    return arrivals.size() * 1e9 / (arrivals.get(arrivals.size() - 1).timeNs() - startNs);
  }

  /** How the last tasks fit depends on how jobs happen to arrive, as it does for YARN. */
  private static boolean isFull(List<Tap.Arrival> arrivals, Workload workload) {
    int count = arrivals.size();
    return workload.tasks() > workload.jobs().size()
        && count >= 0.8 * workload.tasks()
        && Jvm.secondsSince(arrivals.get(count - 1).timeNs()) > QUIET_SECONDS;
  }

  private static void recount(
      Connection connection, Side side, Workload workload, List<Tap.Arrival> arrivals) {

    if (side == Side.BARE) {
      var commands =
          arrivals.stream().map(Tap.decoder(connection, connection.topics().submissions()));
      Miscount.check(commands.toList().equals(workload.submissions()), "the copies differ");
      return;
    }
    Recount ledger = new Recount(workload.nodes());
    arrivals.stream()
        .map(Tap.decoder(connection, connection.topics().placements()))
        .forEach(placement -> ledger.record(placement.getAttemptId(), placement));
    if (arrivals.size() < workload.tasks()) {
      System.out.printf(
          "%d of %d tasks fitted; only those count%n", ledger.starts(), workload.tasks());
      Miscount.expect("live tasks", arrivals.size(), ledger.live());
      ledger.expectFull(workload);
    } else {
      ledger.expect(workload);
    }
  }
}
