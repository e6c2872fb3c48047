package dev.berth.benchmarks.kafka;

import dev.berth.avro.Placement;
import dev.berth.benchmarks.core.Benchmark;
import dev.berth.benchmarks.core.Figures;
import dev.berth.benchmarks.core.Jvm;
import dev.berth.benchmarks.core.Miscount;
import dev.berth.benchmarks.core.Samples;
import dev.berth.benchmarks.load.Recount;
import dev.berth.benchmarks.load.Workload;
import dev.berth.kafka.Connection;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import picocli.CommandLine.Command;

/**
 * From when a job was due to be sent, so that a stalled sender hides nothing, until its placement
 * is read. Each node heartbeats every second, as agents do, and each task ends within two. The bare
 * side has the same heartbeats on its broker, but does not read them.
 */
@Command(name = "latency", description = "Submission to placement at 1,000 jobs a second.")
public final class LatencyBenchmark extends Benchmark {
  private static final long JOB_EVERY_NS = 1_000_000;
  private static final int JOBS = 7_000;

  /** Left out of each round, since it takes two seconds until tasks end as fast as they start. */
  private static final int SETTLING_JOBS = 2_000;

  /** Compiling at this low rate would take minutes, so faster rounds come first. */
  private static final int[] WARM_UP_SPEEDS = {5, 5, 1};

  @Override
  protected void measure(Figures report) {
    Percentiles ours = new Percentiles();
    Percentiles bare = new Percentiles();
    try (LocalKafka site = new LocalKafka(Map.of())) {
      for (int speed : WARM_UP_SPEEDS) {
        round(site, Side.BERTH, speed);
        round(site, Side.BARE, speed);
      }
      for (int round = 0; round < roundsOr(5); round++) {
        ours.add(round(site, Side.BERTH, 1));
        bare.add(round(site, Side.BARE, 1));
      }
    }
    report.show("p50: Berth", ours.p50, "ms");
    report.show("p50: bare topology", bare.p50, "ms");
    report.show("p99: Berth", ours.p99, "ms");
    report.show("p99: bare topology", bare.p99, "ms");
    report.putRatio("p50VsBare", ours.p50, bare.p50);
    report.putRatio("p99VsBare", ours.p99, bare.p99);
  }

  private static final class Percentiles {
    final Samples p50 = new Samples();
    final Samples p99 = new Samples();

    void add(Samples latencies) {
      p50.add(latencies.percentile(50));
      p99.add(latencies.percentile(99));
    }
  }

  private Samples round(LocalKafka site, Side side, int speed) {
    Workload workload = Workload.singles(size(), JOBS * speed);
    Connection connection = site.newInstallation();
    long gapNs = JOB_EVERY_NS / speed;
    Arrivals arrivals = new Arrivals(workload);
    long startNs;
    try (var unused = side.start(connection, site.newDirectory());
        Fleet fleet =
            new Fleet(connection, Workload.pool(), workload.nodes(), Duration.ofSeconds(1));
        Submitter submitter = new Submitter(connection, workload.submissions(), Map.of());
        Tap tap =
            new Tap(
                connection,
                side == Side.BERTH
                    ? arrivals.placed(connection, fleet)
                    : arrivals.copied(connection))) {
      if (side == Side.BERTH) {
        fleet.awaitKnown(Workload.QUEUES);
      }
      Jvm.collectGarbage();
      startNs = System.nanoTime();
      for (int job = 0; job < workload.tasks(); job++) {
        Wait.untilNs(startNs + job * gapNs);
        submitter.send(job);
      }
      Wait.until(
          "all placements, and most tasks' ends",
          () -> {
            tap.check();
            return arrivals.count.get() == workload.tasks()
                && (side == Side.BARE || arrivals.ended.get() > workload.tasks() / 2);
          });
    }
    Samples latenciesMs = new Samples();
    for (int job = sized(SETTLING_JOBS); job < workload.tasks(); job++) {
      latenciesMs.add((arrivals.timesNs[job] - (startNs + job * gapNs)) / 1e6);
    }
    return latenciesMs;
  }

  /** When each job came out, which must be exactly once. */
  private static final class Arrivals {
    final long[] timesNs;
    final AtomicInteger count = new AtomicInteger();
    final AtomicInteger ended = new AtomicInteger();
    private final Recount ledger;

    Arrivals(Workload workload) {
      this.timesNs = new long[workload.tasks()];
      this.ledger = new Recount(workload.nodes());
    }

    Consumer<Tap.Arrival> placed(Connection connection, Fleet fleet) {
      var decoder = Tap.decoder(connection, connection.topics().placements());
      return arrival -> {
        if (arrival.record().value() == null) {
          ledger.end(arrival.attemptId());
          ended.incrementAndGet();
          return;
        }
        Placement placement = decoder.apply(arrival);
        ledger.record(placement.getAttemptId(), placement);
        fleet.run(placement);
        add(placement.getJob(), arrival);
      };
    }

    Consumer<Tap.Arrival> copied(Connection connection) {
      var decoder = Tap.decoder(connection, connection.topics().submissions());
      return arrival -> add(decoder.apply(arrival).getSubmit().getJob().getName(), arrival);
    }

    private void add(String job, Tap.Arrival arrival) {
      int number = Workload.jobNumber(job);
      if (timesNs[number] != 0) {
        throw new Miscount(job + " came out twice");
      }
      timesNs[number] = arrival.timeNs();
      count.incrementAndGet();
    }
  }
}
