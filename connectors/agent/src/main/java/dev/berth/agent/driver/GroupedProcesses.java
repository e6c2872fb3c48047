package dev.berth.agent.driver;

import dev.berth.agent.cgroup.Cgroup;
import dev.berth.agent.node.ProcessStat;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The processes in a cgroup, which none can leave by becoming a daemon. */
final class GroupedProcesses extends TaskProcesses {
  private static final int MOST_LISTINGS = 3;

  private final Cgroup group;

  GroupedProcesses(Cgroup group, long leaderPid, long leaderTicks) {
    super(leaderPid, leaderTicks);
    this.group = group;
  }

  @Override
  void update(Supplier<ProcessTable> table) {}

  /**
   * With the leader, which joins the group a moment after it has started. If all that were listed
   * have ended, they may have forked first, so it lists again.
   */
  @Override
  List<ProcessStat> living() {
    for (int tries = 1; ; tries++) {
      List<Long> listed = group.processes();
      List<ProcessStat> living =
          Stream.concat(
                  Stream.ofNullable(leader()),
                  listed.stream().map(ProcessStat::read).filter(Objects::nonNull))
              .distinct()
              .toList();
      if (!living.isEmpty() || listed.isEmpty() || tries == MOST_LISTINGS) {
        return living;
      }
      if (tries > 1) {
        group.forbidForks();
      }
    }
  }

  @Override
  void signal(String name, TaskLauncher launcher) {
    if (name.equals("KILL")) {
      group.forbidForks();
    }
    super.signal(name, launcher);
  }
}
