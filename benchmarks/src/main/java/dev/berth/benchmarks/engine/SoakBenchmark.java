package dev.berth.benchmarks.engine;

import dev.berth.avro.JobSpec;
import dev.berth.avro.Outcome;
import dev.berth.avro.PoolSpec;
import dev.berth.benchmarks.core.Benchmark;
import dev.berth.benchmarks.core.Figures;
import dev.berth.benchmarks.core.Jvm;
import dev.berth.benchmarks.core.Miscount;
import dev.berth.benchmarks.load.LoadCommands;
import picocli.CommandLine.Command;

/**
 * Jobs pass through at 1,000 a second of simulated time, each with a command and a request id of
 * its own, from users who come and go. The stores are maps here, so the heap includes them, and
 * their size is that of the live entries, before any compaction by RocksDB or Kafka.
 */
@Command(name = "soak", description = "Heap and stores while a million jobs pass through.")
public final class SoakBenchmark extends Benchmark {
  private static final int READINGS = 10;
  private static final int JOBS_PER_COMMIT = 100;
  private static final int NODES = 10;

  @Override
  protected void measure(Figures report) {
    TimedEngine rig =
        new TimedEngine(NODES, PoolSpec.newBuilder().build(), new CountingStore(true));
    rig.keepOrders();
    double[] heapMiB = new double[READINGS];
    double[] storesMiB = new double[READINGS];
    int jobs = 0;
    for (int reading = 0; reading < READINGS; reading++) {
      for (int commit = 0; commit < sized(1_000); commit++, jobs += JOBS_PER_COMMIT) {
        runJobs(rig, jobs);
      }
      Miscount.expect("ended jobs", jobs, rig.jobsEnded());
      heapMiB[reading] = Jvm.liveHeapMiB();
      storesMiB[reading] = (rig.state.bytesHeld() + rig.requests.bytesHeld()) / (double) (1 << 20);
      report.show("live heap after " + jobs + " jobs", heapMiB[reading], "MiB");
      report.show("  of which in the stores", storesMiB[reading], "MiB");
    }
    Miscount.expect("placements", jobs, rig.ledger.starts());
    int last = READINGS - 1;
    int middle = last / 2;
    report.put("heapMiB", heapMiB[last]);
    report.put("storesMiB", storesMiB[last]);
    report.put("heapVsHalfway", heapMiB[last] / heapMiB[middle]);
    report.put("storesVsHalfway", storesMiB[last] / storesMiB[middle]);
  }

  private static void runJobs(TimedEngine rig, int first) {
    for (int i = first; i < first + JOBS_PER_COMMIT; i++) {
      JobSpec job = LoadCommands.job("j" + i, 1, 1_000, 1).setUser("u" + i / 20).build();
      job.getTask().setCommand("work " + i);
      rig.apply(LoadCommands.submit(job, "r" + i));
    }
    rig.settle();
    rig.takeOrders().forEach(run -> rig.report(run, Outcome.EXITED));
    rig.advance(JOBS_PER_COMMIT);
    rig.heartbeatFrom(0);
    rig.settle();
  }
}
