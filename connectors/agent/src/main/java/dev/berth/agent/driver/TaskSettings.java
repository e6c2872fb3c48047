package dev.berth.agent.driver;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * How tasks are confined, and what they may be given.
 *
 * @param runAsSubmitter a verified job runs in the account that has its user's name
 * @param secrets has a directory of secrets for each account
 * @param cpuLimit makes a task's {@code cpu} a ceiling as well as a weight
 * @param maxProcesses for each task, threads included
 * @param containerEngine podman or Docker; null for the podman on the path, if there is one
 * @param maxFilesBytes for one task's {@code files}, once they are unpacked
 */
public record TaskSettings(
    boolean runAsSubmitter,
    @Nullable Path secrets,
    Isolation isolation,
    boolean cpuLimit,
    int maxProcesses,
    @Nullable String containerEngine,
    long maxFilesBytes) {

  public enum Isolation {
    /** cgroups if the agent may make them. */
    AUTO,
    CGROUP,
    /** Tasks are only watched in /proc. */
    NONE
  }
}
