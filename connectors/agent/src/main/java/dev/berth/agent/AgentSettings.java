package dev.berth.agent;

import dev.berth.agent.driver.TaskSettings;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What an operator may choose about a node. Start from {@link #in}, which has the defaults.
 *
 * @param dataDir holds the node's identity, and each attempt's record, output and files
 * @param node the node's name; the host's name if null
 * @param address where peers and clients reach the node; the host's address if null
 * @param resources replace what the agent finds, or add counted resources; cpu and gpu are in
 *     thousandths
 * @param runAs the user that tasks run as; only root can name another than itself
 * @param runAsCaller lets an agent that is root, and has no {@code runAs}, run tasks as root
 * @param besideKafka whether the node's Kafka is copied and restarted with its data directory, so
 *     that no other agent can have its incarnation
 * @param passEnv names of the agent's own variables that tasks get, beyond the path and locale
 * @param ports a range like {@code 20000-29999}, for named ports and gangs
 * @param heartbeatMs the longest time between heartbeats
 * @param keepMs how long the directory of an ended attempt is kept
 * @param minFreeBytes with less free space than this in {@code dataDir}, no task is launched
 * @param maxOutputBytes the most that is kept of a task's stdout or stderr; the oldest goes first
 * @param logBytesPerSecond how fast each output stream goes to the logs topic, after a burst
 */
public record AgentSettings(
    Path dataDir,
    String pool,
    @Nullable String node,
    @Nullable String address,
    Map<String, Long> resources,
    Map<String, String> labels,
    @Nullable String runAs,
    boolean runAsCaller,
    boolean besideKafka,
    List<String> passEnv,
    String ports,
    long heartbeatMs,
    long keepMs,
    long minFreeBytes,
    long maxOutputBytes,
    long logBytesPerSecond,
    TaskSettings tasks) {
  public AgentSettings {
    resources = Map.copyOf(resources);
    labels = Map.copyOf(labels);
    passEnv = List.copyOf(passEnv);
  }

  public static Builder in(Path dataDir) {
    return new Builder(dataDir);
  }

  /** Has a method for each component of the record, and of its {@link TaskSettings}. */
  public static final class Builder {
    private final Path dataDir;
    private String pool = "default";
    private @Nullable String node;
    private @Nullable String address;
    private Map<String, Long> resources = Map.of();
    private Map<String, String> labels = Map.of();
    private @Nullable String runAs;
    private boolean runAsCaller;
    private boolean besideKafka;
    private List<String> passEnv = List.of();
    private String ports = "20000-29999";
    private long heartbeatMs = 1_000;
    private long keepMs = 24 * 3_600_000;
    private long minFreeBytes = 64 << 20;
    private long maxOutputBytes = 1 << 30;
    private long logBytesPerSecond = 512 << 10;
    private boolean runAsSubmitter;
    private @Nullable Path secrets;
    private TaskSettings.Isolation isolation = TaskSettings.Isolation.AUTO;
    private boolean cpuLimit;
    private int maxProcesses = 8_192;
    private @Nullable String containerEngine;
    private long maxFilesBytes = 10L << 30;

    private Builder(Path dataDir) {
      this.dataDir = dataDir;
    }

    public Builder pool(String pool) {
      this.pool = pool;
      return this;
    }

    public Builder node(@Nullable String node) {
      this.node = node;
      return this;
    }

    public Builder address(@Nullable String address) {
      this.address = address;
      return this;
    }

    public Builder resources(Map<String, Long> resources) {
      this.resources = resources;
      return this;
    }

    public Builder labels(Map<String, String> labels) {
      this.labels = labels;
      return this;
    }

    public Builder runAs(@Nullable String runAs) {
      this.runAs = runAs;
      return this;
    }

    public Builder runAsCaller(boolean runAsCaller) {
      this.runAsCaller = runAsCaller;
      return this;
    }

    public Builder besideKafka(boolean besideKafka) {
      this.besideKafka = besideKafka;
      return this;
    }

    public Builder passEnv(List<String> passEnv) {
      this.passEnv = passEnv;
      return this;
    }

    public Builder ports(String ports) {
      this.ports = ports;
      return this;
    }

    public Builder heartbeatMs(long heartbeatMs) {
      this.heartbeatMs = heartbeatMs;
      return this;
    }

    public Builder keepMs(long keepMs) {
      this.keepMs = keepMs;
      return this;
    }

    public Builder minFreeBytes(long minFreeBytes) {
      this.minFreeBytes = minFreeBytes;
      return this;
    }

    public Builder maxOutputBytes(long maxOutputBytes) {
      this.maxOutputBytes = maxOutputBytes;
      return this;
    }

    public Builder logBytesPerSecond(long logBytesPerSecond) {
      this.logBytesPerSecond = logBytesPerSecond;
      return this;
    }

    public Builder runAsSubmitter(boolean runAsSubmitter) {
      this.runAsSubmitter = runAsSubmitter;
      return this;
    }

    public Builder secrets(@Nullable Path secrets) {
      this.secrets = secrets;
      return this;
    }

    public Builder isolation(TaskSettings.Isolation isolation) {
      this.isolation = isolation;
      return this;
    }

    public Builder cpuLimit(boolean cpuLimit) {
      this.cpuLimit = cpuLimit;
      return this;
    }

    public Builder maxProcesses(int maxProcesses) {
      this.maxProcesses = maxProcesses;
      return this;
    }

    public Builder containerEngine(@Nullable String containerEngine) {
      this.containerEngine = containerEngine;
      return this;
    }

    public Builder maxFilesBytes(long maxFilesBytes) {
      this.maxFilesBytes = maxFilesBytes;
      return this;
    }

    public AgentSettings build() {
      return new AgentSettings(
          dataDir,
          pool,
          node,
          address,
          resources,
          labels,
          runAs,
          runAsCaller,
          besideKafka,
          passEnv,
          ports,
          heartbeatMs,
          keepMs,
          minFreeBytes,
          maxOutputBytes,
          logBytesPerSecond,
          new TaskSettings(
              runAsSubmitter,
              secrets,
              isolation,
              cpuLimit,
              maxProcesses,
              containerEngine,
              maxFilesBytes));
    }
  }
}
