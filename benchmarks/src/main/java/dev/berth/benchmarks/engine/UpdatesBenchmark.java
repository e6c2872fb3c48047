package dev.berth.benchmarks.engine;

import dev.berth.avro.JobSpec;
import dev.berth.avro.JobType;
import dev.berth.avro.Outcome;
import dev.berth.avro.Placement;
import dev.berth.avro.PoolSpec;
import dev.berth.avro.UpdatePolicy;
import dev.berth.benchmarks.core.Benchmark;
import dev.berth.benchmarks.core.Figures;
import dev.berth.benchmarks.core.Miscount;
import dev.berth.benchmarks.core.Samples;
import dev.berth.benchmarks.load.LoadCommands;
import java.util.List;
import picocli.CommandLine.Command;

/**
 * A step of a rolling update stops one instance, starts its replacement and watches it. State is
 * saved and status published after every report, which is more often than a scheduler does it.
 */
@Command(name = "updates", description = "A step of an update at 10,000 instances against 1,000.")
public final class UpdatesBenchmark extends Benchmark {
  private static final int WARM_UP_ROUNDS = 5;
  private static final long WATCH_MS = 1;

  @Override
  protected void measure(Figures report) {
    Side large = new Side();
    Side small = new Side();
    for (int round = -WARM_UP_ROUNDS; round < roundsOr(9); round++) {
      roll(sized(10_000), round < 0 ? new Side() : large);
      roll(sized(1_000), round < 0 ? new Side() : small);
    }
    large.show(report, "10,000 instances");
    small.show(report, "1,000 instances");
    report.putRatio("stepCostRatio", large.us, small.us);
    report.putRatio("stepWritesRatio", large.writes, small.writes);
    report.putRatio("stepBytesRatio", large.bytes, small.bytes);
  }

  private static final class Side {
    final Samples us = new Samples();
    final Samples writes = new Samples();
    final Samples bytes = new Samples();

    void show(Figures report, String name) {
      report.show("a step at " + name, us, "us");
      report.show("  records and store writes", writes, "each");
      report.show("  stored", bytes, "bytes");
    }
  }

  private void roll(int instances, Side side) {
    TimedEngine rig = new TimedEngine(1 + instances / 50, PoolSpec.newBuilder().build());
    rig.keepOrders();
    rig.apply(LoadCommands.submit(service(instances, "old"), ""));
    rig.settle();
    rig.takeOrders().forEach(run -> rig.report(run, null));
    rig.apply(LoadCommands.update(service(instances, "new")));
    rig.settle();

    int steps = sized(900);
    long writesBefore = rig.writes();
    long bytesBefore = rig.state.bytesWritten();
    rig.takeSeconds();
    for (int step = 0; step < steps; step++) {
      rig.report(onlyOrder(rig, step), Outcome.STOPPED);
      rig.settle();
      Placement run = onlyOrder(rig, step);
      Miscount.check(run.getTask().getCommand().equals("new"), "the old command was started");
      rig.report(run, null);
      rig.settle();
      rig.advance(WATCH_MS);
      rig.settle();
    }
    side.us.add(rig.takeSeconds() * 1e6 / steps);
    side.writes.add((rig.writes() - writesBefore) / (double) steps);
    side.bytes.add((rig.state.bytesWritten() - bytesBefore) / (double) steps);
    Miscount.expect("live instances", instances, rig.ledger.live());
  }

  private static Placement onlyOrder(TimedEngine rig, int instance) {
    List<Placement> orders = rig.takeOrders();
    Miscount.expect("orders at once", 1, orders.size());
    Miscount.expect("as the next instance", instance, orders.get(0).getInstance());
    return orders.get(0);
  }

  private static JobSpec service(int instances, String command) {
    JobSpec job =
        LoadCommands.job("web", instances, 1_000, 1)
            .setType(JobType.SERVICE)
            .setUpdate(UpdatePolicy.newBuilder().setWatchMs(WATCH_MS).build())
            .build();
    job.getTask().setCommand(command);
    return job;
  }
}
