package dev.berth.agent.cgroup;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Finds the group that the agent was started in, and makes one for all its tasks beneath it. */
public final class OwnCgroup {
  /** In v2 a group cannot have both processes and limited children, so the agent moves in here. */
  private static final String LEAF = "berth-agent";

  private static final String UNIFIED = "";

  private OwnCgroup() {}

  /**
   * Makes the group that holds those of the attempts.
   *
   * @param cpu the weight of all tasks together, in thousandths of a core
   * @throws IOException with the reason why this agent can have no groups
   */
  public static synchronized Cgroup makeParent(String name, long cpu) throws IOException {
    Map<String, Path> own =
        directories(
            Files.readAllLines(Path.of("/proc/self/cgroup"), ISO_8859_1),
            Files.readAllLines(Path.of("/proc/self/mountinfo"), ISO_8859_1));
    Cgroup parent =
        own.keySet().containsAll(CgroupV1.CONTROLLERS)
            ? new CgroupV1(CgroupV1.CONTROLLERS.stream().map(own::get).toList()).child(name)
            : vacate(own.get(UNIFIED)).child(name);
    try {
      parent.create();
      if (parent instanceof CgroupV2 unified) {
        unified.passControllersOn();
      }
      parent.limitCpu(new Cgroup.Limits(0, cpu, false, 0));
      return parent;
    } catch (IOException e) {
      parent.removeIfUnused();
      throw e;
    }
  }

  private static Cgroup vacate(@Nullable Path own) throws IOException {
    if (own == null) {
      throw new IOException(
          "no cgroup file system with the controllers cpu, memory and pids is mounted");
    }
    Path directory = own.endsWith(LEAF) ? Objects.requireNonNull(own.getParent()) : own;
    CgroupV2 group = new CgroupV2(directory);
    if (!group.hasControllers()) {
      throw new IOException(directory + " lacks one of the controllers cpu, memory and pids");
    }
    if (directory.equals(own) && !group.isRoot()) {
      String self = Long.toString(ProcessHandle.current().pid());
      if (!Cgroup.read(own, "cgroup.procs").lines().allMatch(self::equals)) {
        throw new IOException("other processes share " + own);
      }
      Cgroup leaf = group.child(LEAF);
      leaf.create();
      Cgroup.write(leaf.listing(), leaf.entrance(), self);
    }
    group.passControllersOn();
    return group;
  }

  /** By controller, from the lines of /proc/self/cgroup and /proc/self/mountinfo. */
  static Map<String, Path> directories(List<String> memberships, List<String> mounts) {
    Map<String, Path> found = new HashMap<>();
    for (String membership : memberships) {
      String[] parts = membership.split(":", 3);
      Path group = Path.of(parts[2]);
      for (String controller : parts[1].split(",", -1)) {
        for (String mount : mounts) {
          List<String> fields = List.of(mount.split(" ", -1));
          String type = fields.get(fields.indexOf("-") + 1);
          boolean has =
              controller.equals(UNIFIED)
                  ? type.equals("cgroup2")
                  : type.equals("cgroup")
                      && List.of(fields.get(fields.size() - 1).split(",", -1)).contains(controller);
          // In a container the mount may show only a part of the hierarchy.
          if (has && group.startsWith(fields.get(3))) {
            found.put(
                controller,
                Path.of(fields.get(4)).resolve(Path.of(fields.get(3)).relativize(group)));
          }
        }
      }
    }
    return found;
  }
}
