package dev.berth.simulator.trace;

import dev.berth.avro.Command;
import dev.berth.avro.JobSpec;
import dev.berth.avro.JobType;
import dev.berth.avro.PoolSpec;
import dev.berth.avro.QueueOrder;
import dev.berth.avro.TaskSpec;
import dev.berth.schemas.spec.JobCheck;
import dev.berth.schemas.spec.Limits;
import dev.berth.schemas.spec.Names;
import dev.berth.schemas.spec.NodeCheck;
import dev.berth.schemas.spec.Refusal;
import dev.berth.simulator.cluster.Messages;
import dev.berth.simulator.cluster.NodeSpec;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * An Alibaba GPU trace as Berth's nodes and services. A node's GPU model becomes a label, and the
 * models that a pod accepts become a constraint on it.
 */
public record GpuTrace(List<NodeSpec> nodes, List<JobSpec> pods) {
  private static final String MODEL_LABEL = "gpu-model";
  private static final long MAX_AMOUNT = 1L << 28;
  private static final int DEVICE = 1000;

  public static GpuTrace read(Path nodesFile, Path podsFile) throws IOException {
    Set<String> nodeNames = new HashSet<>();
    Set<String> podNames = new HashSet<>();
    return new GpuTrace(
        CsvTable.read(
            nodesFile,
            List.of("sn", "cpu_milli", "memory_mib", "gpu"),
            row -> node(uniqueName(row, "sn", nodeNames), row)),
        CsvTable.read(
            podsFile,
            List.of("name", "cpu_milli", "memory_mib", "num_gpu", "gpu_milli"),
            row -> pod(uniqueName(row, "name", podNames), row)));
  }

  /** Sets the pool up for packing: first come, first served, and nothing is evicted. */
  public static Command configuration(long nodeTimeoutMs) {
    PoolSpec pool = TracePool.spec(QueueOrder.FIFO);
    pool.setNodeTimeoutMs(nodeTimeoutMs);
    return Messages.configure(TracePool.NAME, pool);
  }

  /** Registers the node or renews its lease. It reports on no task, so it loses none. */
  public static Command heartbeat(NodeSpec node, long sequence) {
    return TracePool.heartbeat(node, sequence, List.of());
  }

  public static Command submission(JobSpec pod) {
    return Messages.submit(TracePool.NAME, pod);
  }

  private static String uniqueName(CsvTable.Row row, String column, Set<String> taken) {
    String name = row.text(column);
    Names.check(column, name);
    if (name.matches("Totals?|TOTALS?|Sum|SUM")) {
      throw Refusal.invalid(column + ": " + name + " looks like a row of totals; remove it");
    }
    if (!taken.add(name)) {
      throw Refusal.invalid(column + ": an earlier row is named " + name + " too");
    }
    return name;
  }

  private static NodeSpec node(String name, CsvTable.Row row) {
    String model = row.text("model");
    NodeSpec node =
        new NodeSpec(
            name,
            resources(row, row.number("gpu", Limits.GPU_DEVICES) * DEVICE),
            model.isEmpty() ? Map.of() : Map.of(MODEL_LABEL, model),
            0);
    NodeCheck.check(heartbeat(node, 1).getHeartbeat());
    return node;
  }

  private static JobSpec pod(String name, CsvTable.Row row) {
    long devices = row.number("num_gpu", Limits.GPU_DEVICES);
    long share = row.number("gpu_milli", DEVICE);
    // Only a single device can be shared, so parts of several are rounded up to whole ones.
    long gpu = devices == 1 ? Math.max(share, 1) : devices * DEVICE;
    String models =
        Arrays.stream(row.text("gpu_spec").split("\\|", -1))
            .map(String::strip)
            .filter(model -> !model.isEmpty())
            .distinct()
            .sorted()
            .collect(Collectors.joining(", "));
    TaskSpec task = TracePool.task(resources(row, gpu));
    if (!models.isEmpty()) {
      task.setConstraints(List.of(MODEL_LABEL + " in (" + models + ")"));
    }
    JobSpec pod = TracePool.job(name, "trace", task);
    pod.setType(JobType.SERVICE);
    JobCheck.check(pod);
    return pod;
  }

  private static Map<String, Long> resources(CsvTable.Row row, long gpu) {
    Map<String, Long> resources = new HashMap<>();
    resources.put("cpu", row.number("cpu_milli", MAX_AMOUNT));
    long memoryMib = row.number("memory_mib", MAX_AMOUNT);
    if (memoryMib > 0) {
      resources.put("memory", memoryMib << 20);
    }
    if (gpu > 0) {
      resources.put("gpu", gpu);
    }
    return resources;
  }
}
