package dev.berth.agent.driver;

import dev.berth.agent.cgroup.Cgroup;
import dev.berth.agent.cgroup.OwnCgroup;
import dev.berth.agent.container.Containers;
import dev.berth.agent.disk.AttemptRecord;
import dev.berth.agent.disk.DataDirectory;
import dev.berth.schemas.SetupException;
import dev.berth.schemas.spec.Abilities;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The cgroups of a node's tasks: one for each attempt, named by its id, beneath one for them all.
 */
final class TaskGroups {
  private static final Logger LOG = LoggerFactory.getLogger(TaskGroups.class);

  private final TaskSettings settings;
  private final @Nullable Cgroup parent;

  TaskGroups(TaskSettings settings, DataDirectory data, long nodeCpu) throws IOException {
    this.settings = settings;
    // A copy of the directory may have the same incarnation, but never the same inode.
    String name =
        "berth-tasks-%s-%s"
            .formatted(
                data.identity().incarnation(), Files.getAttribute(data.attempts(), "unix:ino"));
    if (settings.isolation() == TaskSettings.Isolation.NONE && settings.cpuLimit()) {
      throw new SetupException("--cpu-limit needs cgroups, which --isolation none turns off");
    }
    parent = settings.isolation() == TaskSettings.Isolation.NONE ? null : open(name, nodeCpu);
  }

  private @Nullable Cgroup open(String name, long nodeCpu) {
    try {
      return OwnCgroup.makeParent(name, nodeCpu);
    } catch (IOException e) {
      String cause =
          e instanceof AccessDeniedException
              ? "no permission for " + e.getMessage()
              : SetupException.causeOf(e);
      if (settings.isolation() == TaskSettings.Isolation.CGROUP || settings.cpuLimit()) {
        throw new SetupException(
            "%s needs cgroups, and the agent can make none: %s; start it with its systemd unit, or under `systemd-run --scope -p Delegate=yes`"
                .formatted(settings.cpuLimit() ? "--cpu-limit" : "--isolation cgroup", cause),
            e);
      }
      LOG.info("tasks get no cgroups, and are only watched: {}", cause);
      return null;
    }
  }

  /** Null if tasks get no groups. */
  @Nullable Cgroup parent() {
    return parent;
  }

  List<String> abilities() {
    if (parent == null) {
      return List.of();
    }
    String version = parent.isV2() ? Abilities.CGROUP_V2 : Abilities.CGROUP_V1;
    return settings.cpuLimit() ? List.of(version, Abilities.CPU_LIMIT) : List.of(version);
  }

  /** The group in its record, which an earlier agent may have made in another place. */
  static @Nullable Cgroup of(AttemptRecord attempt) {
    return attempt.cgroup() == null ? null : Cgroup.at(attempt.cgroup());
  }

  /**
   * Health commands have a group of their own, so that what they leave can be told from the task.
   */
  static Cgroup ofChecks(Cgroup task) {
    return task.sibling(task.name() + "-check");
  }

  Cgroup.Limits limits(AttemptRecord attempt) {
    long memory = attempt.memoryBytes();
    return new Cgroup.Limits(
        memory > 0 && attempt.container() ? memory + Containers.OVERHEAD_BYTES : memory,
        attempt.cpu(),
        settings.cpuLimit(),
        settings.maxProcesses());
  }

  void create(Cgroup group, AttemptRecord attempt) throws IOException {
    group.create();
    group.limit(limits(attempt));
  }

  /** The controllers may have been off while no agent ran, which drops the limits. */
  void restore(Cgroup group, AttemptRecord attempt) {
    try {
      group.limit(limits(attempt));
    } catch (IOException e) {
      LOG.warn(
          "cannot set the limits of attempt {} again: {}",
          attempt.attemptId(),
          SetupException.causeOf(e));
    }
  }

  /** Those of no attempt in {@code live}. */
  List<Cgroup> others(Set<Long> live) {
    Set<String> names = live.stream().map(String::valueOf).collect(Collectors.toSet());
    return parent == null
        ? List.of()
        : parent.children().stream()
            .filter(group -> !names.contains(group.name().split("-", 2)[0]))
            .toList();
  }

  void close(Set<Long> live) {
    others(live).forEach(Cgroup::remove);
    if (parent != null) {
      parent.removeIfUnused();
    }
  }
}
