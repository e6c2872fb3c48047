package dev.berth.benchmarks.engine;

import dev.berth.avro.JobSpec;
import dev.berth.avro.Outcome;
import dev.berth.avro.Placement;
import dev.berth.avro.PoolSpec;
import dev.berth.avro.Quota;
import dev.berth.benchmarks.core.Benchmark;
import dev.berth.benchmarks.core.Figures;
import dev.berth.benchmarks.core.Jvm;
import dev.berth.benchmarks.core.Miscount;
import dev.berth.benchmarks.core.Samples;
import dev.berth.benchmarks.load.LoadCommands;
import dev.berth.benchmarks.load.Recount;
import dev.berth.benchmarks.load.Workload;
import java.util.List;
import java.util.Random;
import picocli.CommandLine.Command;

/**
 * A full pool with a deep backlog, against one a tenth as large. A step is one command, or one call
 * to schedule or publish together with the save after it; pauses of the collector count.
 */
@Command(name = "scale", description = "10,000 nodes and 1,200,000 tasks, against a tenth of each.")
public final class ScaleBenchmark extends Benchmark {
  private static final int TASKS_PER_JOB = 12;
  private static final int USERS = 100;
  private static final int ENDS_PER_STATUS = 100;
  private static final int WARM_UP_ROUNDS = 5;

  /** By then the backlog has waited long enough to preempt and to reserve. */
  private static final int AGE_SECONDS = 310;

  private final Random random = new Random(1);

  @Override
  protected void measure(Figures report) {
    double backlogStepMs = measureBacklog(report);
    double cancelStepMs = cancelHugeJob();
    report.show("longest step cancelling a million tasks", cancelStepMs, "ms");
    report.put("longestStepMs", Math.max(backlogStepMs, cancelStepMs));
  }

  private double measureBacklog(Figures report) {
    int nodes = sized(10_000);
    TimedEngine large = fill(nodes, sized(100_000), sized(1_000));
    double fillStepMs = large.takeLongestStepMs();

    report.show("running", large.ledger.live(), "tasks");
    report.show("waiting", (double) sized(100_000) * TASKS_PER_JOB - large.ledger.live(), "tasks");

    TimedEngine small = fill(sized(1_000), sized(10_000), sized(100));
    Samples largeCost = new Samples();
    Samples smallCost = new Samples();
    for (int round = -WARM_UP_ROUNDS; round < roundsOr(25); round++) {
      double largeUs = churn(large);
      double smallUs = churn(small);
      if (round >= 0) {
        largeCost.add(largeUs);
        smallCost.add(smallUs);
      }
    }
    double churnStepMs = large.takeLongestStepMs();
    expectFull(large, nodes);
    double heapMiB = Jvm.liveHeapMiB();
    double reclaimStepMs = reclaim(large, nodes);
    double lossStepMs = loseNodes(large, sized(1_000));
    report.show("live heap of both pools and their recounts", heapMiB, "MiB");
    report.show("a task's end and replacement", largeCost, "us");
    report.show("the same at a tenth of the size", smallCost, "us");
    report.show("longest step filling the pool", fillStepMs, "ms");
    report.show("longest step under churn", churnStepMs, "ms");
    report.show("longest step evicting for a raised guarantee", reclaimStepMs, "ms");
    report.show("longest step losing a tenth of the nodes", lossStepMs, "ms");
    report.putRatio("costRatio", largeCost, smallCost);
    report.put("heapMiB", heapMiB);
    return Math.max(Math.max(fillStepMs, churnStepMs), Math.max(reclaimStepMs, lossStepMs));
  }

  /** Tasks ask for 3.1 cores on average, so about 20 run on each node. */
  private static TimedEngine fill(int nodes, int jobs, int shapes) {
    TimedEngine rig = new TimedEngine(nodes, Workload.pool());
    for (int i = 0; i < jobs; i++) {
      int shape = i % shapes;
      int user = (i + i / shapes) % USERS;
      long cpu = 2_600 + shape * 1_000L / shapes;
      JobSpec job =
          LoadCommands.job("j" + i, TASKS_PER_JOB, cpu, 1 + shape % 10)
              .setUser("u" + user)
              .setQueue(Workload.queue(user % Workload.QUEUES))
              .build();
      rig.apply(LoadCommands.submit(job, "r" + i));
      if (i % 1_000 == 999) {
        rig.settle();
      }
    }
    passTime(rig, AGE_SECONDS, 0);
    expectFull(rig, nodes);
    return rig;
  }

  private static void expectFull(TimedEngine rig, int nodes) {
    Miscount.check(rig.ledger.live() >= 19L * nodes, "only " + rig.ledger.live() + " tasks run");
    Miscount.expect("stops", 0, rig.ledger.stops());
  }

  /** Microseconds for each end, of which there is one every millisecond. */
  private double churn(TimedEngine rig) {
    int ends = sized(2_000);
    rig.heartbeatFrom(0);
    long startsBefore = rig.ledger.starts();
    rig.takeSeconds();
    for (int i = 1; i <= ends; i++) {
      rig.advance(1);
      Recount.Attempt attempt = rig.ledger.anyLive(random);
      rig.report(attempt.node, List.of(LoadCommands.report(attempt.id, Outcome.EXITED)));
      rig.scheduleAndSave();
      if (i % ENDS_PER_STATUS == 0) {
        rig.settle();
      }
    }
    // Sizes differ, so now and then an end makes room for none or for two.
    long starts = rig.ledger.starts() - startsBefore;
    Miscount.check(starts >= 0.8 * ends, "%d ends led to only %d starts".formatted(ends, starts));
    return rig.takeSeconds() * 1e6 / ends;
  }

  /** Raises one queue's guarantee from 5% to 7%, at the cost of the others'. */
  private static double reclaim(TimedEngine rig, int nodes) {
    PoolSpec pool = Workload.pool();
    pool.getQueues()
        .forEach(queue -> queue.setGuarantee(Quota.newBuilder().setPercent(4.7).build()));
    pool.getQueues().get(0).setGuarantee(Quota.newBuilder().setPercent(7.0).build());
    rig.keepOrders();
    long startsBefore = rig.ledger.starts();
    rig.apply(LoadCommands.configure(pool));
    for (int round = 0; round < 3; round++) {
      passTime(rig, 10, 0);
      for (Placement order : rig.takeOrders()) {
        if (order.getTask() == null) {
          rig.report(order, Outcome.STOPPED);
        }
      }
    }
    rig.settle();
    // The 2% are 0.4 tasks a node.
    long stops = rig.ledger.stops();
    long starts = rig.ledger.starts() - startsBefore;
    Miscount.check(
        stops >= nodes / 4 && stops <= nodes && starts >= 0.8 * stops,
        "%d evictions led to %d starts".formatted(stops, starts));
    return rig.takeLongestStepMs();
  }

  private static double loseNodes(TimedEngine rig, int count) {
    passTime(rig, 40, count);
    Miscount.expect("lost nodes", count, rig.nodesLost());
    return rig.takeLongestStepMs();
  }

  private static void passTime(TimedEngine rig, int seconds, int silentNodes) {
    for (int passed = 0; passed < seconds; passed += 10) {
      rig.advance(10_000);
      rig.heartbeatFrom(silentNodes);
      rig.settle();
    }
  }

  private double cancelHugeJob() {
    int nodes = sized(10_000);
    TimedEngine rig = new TimedEngine(nodes, PoolSpec.newBuilder().build());
    rig.apply(
        LoadCommands.submit(LoadCommands.job("huge", sized(1_000_000), 3_200, 1).build(), ""));
    rig.settle();
    Miscount.expect("running tasks", 20L * nodes, rig.ledger.live());
    rig.keepOrders();
    rig.apply(LoadCommands.cancel("huge"));
    rig.settle();
    int reported = 0;
    for (Placement stop : rig.takeOrders()) {
      rig.report(stop, Outcome.STOPPED);
      if (++reported % 1_000 == 0) {
        rig.settle();
      }
    }
    rig.settle();
    Miscount.expect("tasks left running", 0, rig.ledger.live());
    Miscount.expect("ended jobs", 1, rig.jobsEnded());
    return rig.takeLongestStepMs();
  }
}
