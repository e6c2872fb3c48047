package dev.berth.agent.driver;

import dev.berth.agent.disk.AttemptStatus;
import dev.berth.agent.node.ProcessStat;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;

/**
 * The processes of one attempt: those in its session, those that inherited its mark, and all their
 * descendants. A process that has once been seen among them stays, even if it then becomes a
 * daemon.
 */
final class ProcessTree extends TaskProcesses {
  private final String mark;

  private Map<Long, ProcessStat> members = Map.of();

  /** The leader is that of their session, or -1 to go by the mark alone. */
  ProcessTree(String mark, long leaderPid, long leaderTicks) {
    super(leaderPid, leaderTicks);
    this.mark = mark;
  }

  /** The session's id is the main process's, and may have been used again if nobody was looking. */
  static ProcessTree of(AttemptStatus.Started main, String mark, boolean adopted) {
    ProcessTree tree = new ProcessTree(mark, main.pid(), main.startTicks());
    boolean ownsSession = !adopted || tree.leaderLives() || main.supervisorLives();
    return ownsSession ? tree : new ProcessTree(mark, -1, 0);
  }

  @Override
  void update(Supplier<ProcessTable> scan) {
    ProcessTable table = scan.get();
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

  @Override
  List<ProcessStat> living() {
    return members.values().stream().map(ProcessStat::again).filter(Objects::nonNull).toList();
  }
}
