package dev.berth.agent.driver;

import dev.berth.agent.disk.AttemptStatus;
import dev.berth.agent.node.ProcessStat;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * The processes of one attempt: those in its session, those that inherited its mark, and all their
 * descendants. A process that has once been seen among them stays, even if it then becomes a
 * daemon.
 */
final class ProcessTree {
  private final String mark;
  private final long leaderPid;
  private final long leaderTicks;
  private Map<Long, ProcessStat> members = Map.of();

  /** The leader is that of their session, or -1 to go by the mark alone. */
  ProcessTree(String mark, long leaderPid, long leaderTicks) {
    this.mark = mark;
    this.leaderPid = leaderPid;
    this.leaderTicks = leaderTicks;
  }

  /** The session's id is the main process's, and may have been used again if nobody was looking. */
  static ProcessTree of(AttemptStatus.Started main, String mark, boolean adopted) {
    ProcessTree tree = new ProcessTree(mark, main.pid(), main.startTicks());
    boolean ownsSession = !adopted || tree.leaderLives() || main.supervisorLives();
    return ownsSession ? tree : new ProcessTree(mark, -1, 0);
  }

  boolean leaderLives() {
    ProcessStat process = ProcessStat.read(leaderPid);
    return process != null && process.startTicks() == leaderTicks;
  }

  void update(ProcessTable table) {
    Deque<ProcessStat> found = new ArrayDeque<>(table.marked(mark));
    ProcessStat leader = table.get(leaderPid);
    if (leader == null || leader.startTicks() == leaderTicks) {
      found.addAll(table.inSession(leaderPid));
      if (leader != null) {
        found.add(leader);
      }
    }
    for (ProcessStat member : members.values()) {
      ProcessStat now = table.get(member.pid());
      if (now != null && now.startTicks() == member.startTicks()) {
        found.add(now);
      }
    }
    Map<Long, ProcessStat> next = new HashMap<>();
    for (ProcessStat process = found.poll(); process != null; process = found.poll()) {
      if (next.put(process.pid(), process) == null) {
        found.addAll(table.childrenOf(process.pid()));
      }
    }
    members = next;
  }

  List<ProcessStat> living() {
    return members.values().stream().map(ProcessStat::again).filter(Objects::nonNull).toList();
  }

  List<Long> pids() {
    return List.copyOf(members.keySet());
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
