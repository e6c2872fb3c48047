package dev.berth.agent.attempts;

import dev.berth.agent.disk.AttemptRecord;
import dev.berth.agent.disk.RecordedAttempt;
import dev.berth.agent.node.Linux;
import dev.berth.agent.node.NodeFacts;
import dev.berth.avro.GangPeers;
import dev.berth.avro.Placement;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/**
 * A task's variables: a few of the agent's, then the job's, then Berth's own. The agent's are
 * chosen by name, so a credential reaches a task only if an operator passes it on.
 */
public final class TaskEnvironment {
  private static final Set<String> PASSED = Set.of("PATH", "LANG", "LANGUAGE", "TZ");
  private static final Set<String> LOCALE =
      Set.of("LC_ALL", "LC_COLLATE", "LC_CTYPE", "LC_MESSAGES", "LC_NUMERIC", "LC_TIME");

  private final Map<String, String> inherited = new TreeMap<>();
  private final NodeFacts node;

  public TaskEnvironment(
      Map<String, String> agentEnvironment, List<String> passEnv, NodeFacts node) {
    this.node = node;
    inherited.put("PATH", Linux.SYSTEM_PATH);

    agentEnvironment.forEach(
        (name, value) -> {
          if (PASSED.contains(name) || LOCALE.contains(name) || passEnv.contains(name)) {
            inherited.put(name, value);
          }
        });
  }

  Map<String, String> of(Placement placement, RecordedAttempt attempt) {
    AttemptRecord record = attempt.record();
    Map<String, String> variables = new TreeMap<>(inherited);
    if (record.container()) {
      // The image has its own.
      variables.remove("PATH");
    }
    variables.putAll(placement.getTask().getEnv());
    variables.put("BERTH_JOB", placement.getJob());
    variables.put("BERTH_INSTANCE", String.valueOf(placement.getInstance()));
    variables.put("BERTH_INSTANCES", String.valueOf(placement.getInstances()));
    variables.put("BERTH_ATTEMPT", String.valueOf(placement.getAttemptId()));
    variables.put("BERTH_NODE", node.name());
    variables.put("BERTH_ADDRESS", node.address());
    variables.put("BERTH_RESULT", attempt.files().result().toString());
    variables.put("BERTH_FILES", attempt.files().work().toString());
    variables.put("BERTH_CPUS", String.valueOf(Math.max(1, (record.cpu() + 999) / 1000)));
    variables.put("BERTH_MEMORY", String.valueOf(record.memoryBytes()));
    variables.put(AttemptRecord.MARK, record.mark());
    node.gpus().assign(placement.getGpuDevices(), variables);
    record.ports().forEach((name, port) -> variables.put(portVariable(name), port.toString()));
    GangPeers gang = placement.getGang();
    if (gang != null || placement.getRole() != null) {
      variables.put("BERTH_ROLE", placement.getRole() == null ? "" : placement.getRole());
    }
    if (gang != null && !gang.getAddresses().isEmpty()) {
      variables.put("BERTH_PEERS", String.join(",", gang.getAddresses()));
      variables.put("MASTER_ADDR", gang.getAddresses().get(0));
      variables.put("MASTER_PORT", String.valueOf(gang.getMasterPort()));
      variables.put("RANK", String.valueOf(gang.getRank()));
      int worldSize = gang.getWorldSize() > 0 ? gang.getWorldSize() : gang.getAddresses().size();
      variables.put("WORLD_SIZE", String.valueOf(worldSize));
      // Programs take the local rank for a device's number, and a member sees only its own devices.
      boolean alone = !placement.getGpuDevices().isEmpty();
      variables.putIfAbsent("LOCAL_RANK", String.valueOf(alone ? 0 : gang.getLocalRank()));
      variables.putIfAbsent(
          "LOCAL_WORLD_SIZE", String.valueOf(alone ? 1 : gang.getLocalWorldSize()));
    }
    return variables;
  }

  private static String portVariable(String name) {
    return "BERTH_PORT_" + name.toUpperCase(Locale.ROOT).replaceAll("[^A-Z0-9]", "_");
  }
}
