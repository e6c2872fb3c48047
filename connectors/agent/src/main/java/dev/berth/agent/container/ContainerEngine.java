package dev.berth.agent.container;

import dev.berth.agent.cgroup.Cgroup;
import dev.berth.agent.node.Linux;
import dev.berth.agent.node.ProcessStat;
import dev.berth.agent.node.TaskUser;
import dev.berth.schemas.SetupException;
import dev.berth.schemas.host.PrivateFiles;
import dev.berth.schemas.host.UnixAccount;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The program that runs containers, and what podman and Docker need to be told differently. */
public final class ContainerEngine {
  private static final Pattern HARD_LIMIT =
      Pattern.compile("Max (processes|open files) +\\S+ +(\\S+)");
  private static final long MOST_OPEN_FILES = 1 << 20;

  private final String program;
  private final boolean podman;
  private final Path homes;

  /** crun cannot work where v1 and v2 are mixed, and runc always makes a group of its own. */
  private final boolean crun =
      Linux.find("crun").isPresent() && (isUnified() || Linux.find("runc").isEmpty());

  private ContainerEngine(String program, boolean podman, Path homes) {
    this.program = program;
    this.podman = podman;
    this.homes = homes;
  }

  /**
   * Docker is used only if it is named, since whoever may use its daemon is as good as root.
   *
   * @param homes has a directory for each account that has no home of its own for its images
   */
  public static Optional<ContainerEngine> find(@Nullable String named, Path homes) {
    if (named == null) {
      return Linux.find("podman").map(podman -> new ContainerEngine(podman, true, homes));
    }
    String program =
        named.contains("/")
            ? Path.of(named).toAbsolutePath().toString()
            : Linux.find(named).orElse(named);
    String version =
        Linux.run(List.of(program, "--version"))
            .orElseThrow(
                () ->
                    new SetupException(
                        "--container-engine: cannot run `%s --version`; give the path of podman or docker"
                            .formatted(named)));
    return Optional.of(new ContainerEngine(program, version.startsWith("podman"), homes));
  }

  /** Docker's daemon starts containers, so they cannot be in the attempt's cgroup. */
  public boolean isPodman() {
    return podman;
  }

  /** The words that run it, for a process that is in the account already. */
  List<String> command(TaskUser user, String... arguments) throws IOException {
    List<String> words =
        new ArrayList<>(
            List.of(
                Linux.require("env", "coreutils"),
                "HOME=" + home(user),
                "PATH=" + Linux.SYSTEM_PATH,
                program));
    if (podman) {
      words.addAll(
          List.of(
              "--cgroup-manager=cgroupfs",
              "--log-level=fatal",
              "--runtime=" + (crun ? "crun" : "runc")));
    }
    words.addAll(List.of(arguments));
    return words;
  }

  /** Options of {@code create} that keep a container within its account's rights and its limits. */
  List<String> confinement(TaskUser user, boolean hasGroup, Cgroup.Limits limits)
      throws IOException {
    List<String> options = new ArrayList<>(List.of("--security-opt=no-new-privileges"));
    if (!podman) {
      options.addAll(
          List.of(
              "--init",
              "--cap-drop=ALL",
              "--user="
                  + user.uid()
                  + ":"
                  + (user instanceof TaskUser.Other other
                      ? other.groupId()
                      : TaskUser.Other.owning(Path.of("/proc/self")).groupId()),
              "--pids-limit=" + limits.processes(),
              "--cpu-shares=" + Math.max(2, limits.cpu())));
      if (limits.memoryBytes() > 0) {
        options.addAll(
            List.of("--memory=" + limits.memoryBytes(), "--memory-swap=" + limits.memoryBytes()));
      }
      if (limits.cpuIsCeiling() && limits.cpu() > 0) {
        options.add("--cpus=" + limits.cpu() / 1000.0);
      }
      return options;
    }
    // The container's root is the account itself.
    options.addAll(
        List.of("--user=0:0", "--group-add=keep-groups", "--http-proxy=false", "--pids-limit=0"));
    // The first process of a container ignores a signal for which it has no handler.
    Linux.find("catatonit")
        .ifPresent(init -> options.addAll(List.of("--init", "--init-path=" + init)));
    options.addAll(stayInGroup(user, hasGroup));
    options.addAll(ulimits());
    return options;
  }

  /** Whether this account's containers get a cgroup beneath the attempt's. */
  boolean makesSubgroup(long uid) {
    return podman && !crun && uid == (isUnified() ? UnixAccount.own().uid() : 0);
  }

  /** Left to itself, podman moves a container out of its caller's cgroup. */
  private List<String> stayInGroup(TaskUser user, boolean hasGroup) {
    if (crun) {
      return List.of("--cgroups=disabled");
    }
    if (!isUnified() && user.uid() == 0) {
      return List.of("--cgroups=no-conmon", "--cgroup-parent=.");
    }
    // An account that may make no group stays where it is.
    return List.of(
        isUnified() && hasGroup && user instanceof TaskUser.Caller
            ? "--cgroups=split"
            : "--cgroups=no-conmon");
  }

  /** The agent's own, since podman would ask for more than an agent in a container may grant. */
  private static List<String> ulimits() throws IOException {
    long mostProcesses =
        Long.parseLong(Files.readAllLines(Path.of("/proc/sys/kernel/pid_max")).get(0));
    return HARD_LIMIT
        .matcher(ProcessStat.readFile(ProcessHandle.current().pid(), "limits"))
        .results()
        .map(
            limit -> {
              boolean processes = limit.group(1).equals("processes");
              long most =
                  Math.min(
                      processes ? mostProcesses : MOST_OPEN_FILES,
                      limit.group(2).equals("unlimited")
                          ? Long.MAX_VALUE
                          : Long.parseLong(limit.group(2)));
              return "--ulimit=%s=%s:%s".formatted(processes ? "nproc" : "nofile", most, most);
            })
        .toList();
  }

  private static boolean isUnified() {
    return Files.exists(Path.of("/sys/fs/cgroup/cgroup.controllers"));
  }

  private Path home(TaskUser user) throws IOException {
    Path own = Path.of(user.environment().getOrDefault("HOME", "/"));
    if (own.getNameCount() > 0
        && Files.isDirectory(own)
        && TaskUser.Other.owning(own).uid() == user.uid()) {
      return own;
    }
    Files.setPosixFilePermissions(
        Files.createDirectories(homes), PosixFilePermissions.fromString("rwx--x--x"));
    Path lent = PrivateFiles.directory(homes.resolve(Long.toString(user.uid())));
    if (user instanceof TaskUser.Other other) {
      other.give(lent);
    }
    return lent;
  }
}
