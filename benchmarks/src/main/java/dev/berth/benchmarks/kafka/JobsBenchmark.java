package dev.berth.benchmarks.kafka;

import dev.berth.benchmarks.core.Benchmark;
import dev.berth.benchmarks.core.Figures;
import dev.berth.benchmarks.core.Jvm;
import dev.berth.benchmarks.core.Samples;
import dev.berth.benchmarks.load.JobQueuePeer;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/**
 * Empty jobs from their submission until their outcomes have been read, with everything on the same
 * cores.
 */
@Command(name = "jobs", description = "Handler jobs a second, beside db-scheduler on PostgreSQL.")
public final class JobsBenchmark extends Benchmark {
  private static final int JOBS = 30_000;

  /** The compiler keeps one core busy through these. */
  private static final int WARM_UP_ROUNDS = 14;

  private static final int IDLE_JOBS = 100;
  private static final double IDLE_SECONDS = 0.1;

  @Option(names = "--slots", description = "Jobs that the worker may hold at once.")
  private int slots = 8_192;

  @Option(
      names = "--sustained",
      description =
          "Keep Berth's pool from round to round, so that it also forgets a job for each that it runs.")
  private boolean sustained;

  @Option(names = "--flush", description = "Both sides wait for the disk at each commit.")
  private boolean flush;

  @Override
  protected void measure(Figures report) {
    int jobs = sized(JOBS);
    Samples ours = new Samples();
    Samples theirs = new Samples();
    try (LocalKafka site =
            new LocalKafka(flush ? Map.of("log.flush.interval.messages", "1") : Map.of());
        JobQueuePeer.Running peer = JobQueuePeer.dbScheduler().start(site.newDirectory(), flush)) {
      JobQueue queue = new JobQueue(site, slots);
      for (int round = -WARM_UP_ROUNDS; round < roundsOr(7); round++) {
        Jvm.collectGarbage();
        double ourRate = jobs / queue.run(jobs);
        if (!sustained) {
          queue.close();
          queue = new JobQueue(site, slots);
        }
        Jvm.collectGarbage();
        double theirRate = jobs / peer.run(jobs, JobQueue.input());
        System.out.printf(
            "%s: Berth %.0f, db-scheduler %.0f%n",
            round < 0 ? "warm-up" : "round", ourRate, theirRate);
        if (round >= 0) {
          ours.add(ourRate);
          theirs.add(theirRate);
        }
      }
      report.show("Berth", ours, "jobs/s");
      report.show("db-scheduler", theirs, "jobs/s");
      report.put("jobsPerSecond", ours.median());
      report.putRatio("vsDbScheduler", ours, theirs);
      measureIdle(report, queue);
      queue.close();
    }
  }

  private void measureIdle(Figures report, JobQueue queue) {
    Samples latenciesMs = new Samples();
    for (int job = 0; job < sized(IDLE_JOBS); job++) {
      Wait.seconds(IDLE_SECONDS);
      latenciesMs.add(1e3 * queue.runOne());
    }
    report.show("submission to outcome when idle", latenciesMs, "ms");
    report.put("submitToOutcomeMs", latenciesMs.median());
  }
}
