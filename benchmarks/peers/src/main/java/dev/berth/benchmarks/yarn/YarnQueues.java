package dev.berth.benchmarks.yarn;

import dev.berth.benchmarks.load.Workload;
import java.util.StringJoiner;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.util.resource.DominantResourceCalculator;

/** The workload's queues, with every setting that slows placement down turned off. */
final class YarnQueues {
  private static final String CAPACITY = "yarn.scheduler.capacity.";

  private YarnQueues() {}

  static YarnConfiguration of(Workload workload) {
    YarnConfiguration settings = new YarnConfiguration();
    settings.setInt("yarn.scheduler.maximum-allocation-mb", Workload.NODE_GIB * 1024);
    settings.setInt("yarn.scheduler.maximum-allocation-vcores", Workload.NODE_CORES);
    settings.set(CAPACITY + "resource-calculator", DominantResourceCalculator.class.getName());
    settings.setBoolean(CAPACITY + "schedule-asynchronously.enable", false);
    settings.setInt(CAPACITY + "node-locality-delay", -1);
    settings.setInt(CAPACITY + "rack-locality-additional-delay", -1);
    settings.setBoolean(CAPACITY + "per-node-heartbeat.multiple-assignments-enabled", true);
    settings.setInt(CAPACITY + "per-node-heartbeat.maximum-container-assignments", -1);
    settings.setInt(CAPACITY + "per-node-heartbeat.maximum-offswitch-assignments", 10_000);
    settings.setInt(CAPACITY + "maximum-applications", 1_000_000);
    settings.setFloat(CAPACITY + "maximum-am-resource-percent", 1);

    // With many one-task jobs, YARN's default order is several times slower than its fair one.
    String order = workload.tasks() == workload.jobs().size() ? "fair" : "fifo";
    StringJoiner names = new StringJoiner(",");
    for (int i = 0; i < Workload.QUEUES; i++) {
      names.add(Workload.queue(i));
      String queue = CAPACITY + "root." + Workload.queue(i) + ".";
      settings.setInt(queue + "capacity", 100 / Workload.QUEUES);
      settings.setInt(queue + "maximum-capacity", 100);
      settings.setInt(queue + "user-limit-factor", 100);
      settings.set(queue + "ordering-policy", order);
    }
    settings.set(CAPACITY + "root.queues", names.toString());
    return settings;
  }
}
