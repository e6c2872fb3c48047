package dev.berth.agent.driver;

import dev.berth.agent.node.ProcessStat;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The processes of one attempt, or of one health command. */
abstract sealed class TaskProcesses permits ProcessTree, GroupedProcesses {
  final long leaderPid;
  final long leaderTicks;

  /** The leader is that of their session, or -1 if it is not known. */
  TaskProcesses(long leaderPid, long leaderTicks) {
    this.leaderPid = leaderPid;
    this.leaderTicks = leaderTicks;
  }

  /** Asks for the table only if it needs one, since a scan is costly. */
  abstract void update(Supplier<ProcessTable> table);

  abstract List<ProcessStat> living();

  @Nullable ProcessStat leader() {
    ProcessStat process = ProcessStat.read(leaderPid);
    return process != null && process.startTicks() == leaderTicks ? process : null;
  }

  boolean leaderLives() {
    return leader() != null;
  }

  /** Signals the group as one, so that no process escapes by forking, and the others singly. */
  void signal(String name, TaskLauncher launcher) {
    List<ProcessStat> living = living();
    launcher.signal(
        name,
        living.stream()
            .map(process -> process.group() == leaderPid ? -leaderPid : process.pid())
            .distinct()
            .toList());
    if (name.equals("KILL")) {
      // This works on a node that can start no launcher.
      living.forEach(one -> ProcessHandle.of(one.pid()).ifPresent(ProcessHandle::destroyForcibly));
    }
  }
}
