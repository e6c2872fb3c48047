package dev.berth.agent.disk;

import dev.berth.agent.node.Linux;
import dev.berth.agent.node.NodeGpus;
import dev.berth.avro.Placement;
import dev.berth.avro.TaskSpec;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The content of attempt.json: enough to look after an attempt while Kafka is away, or after its
 * placement has gone. It holds no command and no environment.
 *
 * @param mark the value of BERTH_TREE, which the attempt's processes inherit
 * @param memoryBytes the limit, or 0 for none
 * @param checked whether it has a health check
 * @param placedMs with the id, names the attempt; 0 if the placement did not say
 * @param gpus the name of each device that it was given, by position; null from release 0.1.0
 * @param cpu what it asked for, in thousandths of a core
 * @param cgroup the directories of its cgroup, or null if it has none
 */
public record AttemptRecord(
    int version,
    long attemptId,
    String job,
    long jobId,
    int instance,
    String mark,
    String bootId,
    long launchedUptimeMs,
    long stopGraceMs,
    @Nullable Long disconnectAfterMs,
    long memoryBytes,
    boolean checked,
    Map<String, Integer> ports,
    @Nullable Integer masterPort,
    long placedMs,
    @Nullable Map<Integer, String> gpus,
    long cpu,
    @Nullable List<String> cgroup,
    boolean container) {

  /** The variable that holds the mark. */
  public static final String MARK = "BERTH_TREE";

  /** As good as for ever, and small enough for a shell to add to. */
  private static final long LONGEST_MS = 1L << 50;

  public static AttemptRecord of(
      Placement placement,
      Map<String, Integer> ports,
      NodeGpus gpus,
      @Nullable List<String> cgroup) {
    TaskSpec task = placement.getTask();
    Long disconnectAfterMs = placement.getDisconnectAfterMs();
    return new AttemptRecord(
        VersionedJson.VERSION,
        placement.getAttemptId(),
        placement.getJob(),
        placement.getJobId(),
        placement.getInstance(),
        placement.getIncarnation() + "/" + placement.getAttemptId() + "/" + placement.getPlacedMs(),
        Linux.bootId(),
        Linux.uptimeMs(),
        task == null ? 0 : bounded(task.getStopGraceMs()),
        disconnectAfterMs == null ? null : bounded(disconnectAfterMs),
        task == null ? 0 : task.getResources().getOrDefault("memory", 0L),
        task != null && task.getHealth() != null,
        ports,
        placement.getGang() == null ? null : placement.getGang().getMasterPort(),
        placement.getPlacedMs(),
        placement.getGpuDevices().stream()
            .distinct()
            .collect(Collectors.toMap(at -> at, gpus::name)),
        task == null ? 0 : task.getResources().getOrDefault("cpu", 0L),
        cgroup,
        task != null && task.getImage() != null);
  }

  /** Stands in for a record that a crash left unwritten. It belongs to no job and to no boot. */
  public static AttemptRecord unknown(long attemptId) {
    return new AttemptRecord(
        VersionedJson.VERSION,
        attemptId,
        "",
        0,
        0,
        "",
        "",
        0,
        0,
        null,
        0,
        false,
        Map.of(),
        null,
        0,
        null,
        0,
        null,
        false);
  }

  /** Its named ports, and its gang's. */
  public List<Integer> heldPorts() {
    return Stream.concat(ports.values().stream(), Stream.ofNullable(masterPort)).toList();
  }

  public static long bounded(long durationMs) {
    return Math.max(0, Math.min(durationMs, LONGEST_MS));
  }
}
