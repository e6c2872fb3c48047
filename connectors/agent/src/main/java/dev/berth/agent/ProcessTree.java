package dev.berth.agent;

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
  private final AttemptStatus.Started main;
  private final String mark;

  /** The session's id is the main process's, and may have been used again if nobody was looking. */
  private final boolean ownsSession;

  private Map<Long, ProcessStat> members = Map.of();

  ProcessTree(AttemptStatus.Started main, String mark, boolean adopted) {
    this.main = main;
    this.mark = mark;
    this.ownsSession = !adopted || mainLives() || supervisorLives();
  }

  long startTicks() {
    return main.startTicks();
  }

  boolean mainLives() {
    ProcessStat process = ProcessStat.read(main.pid());
    return process != null && process.startTicks() == main.startTicks();
  }

  boolean supervisorLives() {
    return main.supervisorLives();
  }

  void update(ProcessTable table) {
    Deque<ProcessStat> found = new ArrayDeque<>(table.marked(mark));
    ProcessStat leader = table.get(main.pid());
    boolean reused = leader != null && leader.startTicks() != main.startTicks();
    if (ownsSession && !reused) {
      found.addAll(table.inSession(main.pid()));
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

  /** Signals the group as one, so that no process escapes by forking, and the others singly. */
  void signal(Launcher.Signal signal, Launcher launcher) {
    List<ProcessStat> living = living();
    boolean grouped =
        living.stream().anyMatch(process -> process.group() == main.pid())
            && launcher.signalGroup(main.pid(), signal);
    for (ProcessStat process : living) {
      if (signal == Launcher.Signal.KILL) {
        ProcessHandle.of(process.pid()).ifPresent(ProcessHandle::destroyForcibly);
      } else if (!grouped || process.group() != main.pid()) {
        ProcessHandle.of(process.pid()).ifPresent(ProcessHandle::destroy);
      }
    }
  }

  /**
   * The memory in use if that is over the limit, or else 0. Files' pages do not count, as the
   * kernel can drop them, and pages that forked processes share count once.
   */
  long memoryOver(long limitBytes) {
    // Shares are slow to work out, and their sum is never above this one.
    if (sum("status", "RssAnon", "RssShmem") <= limitBytes) {
      return 0;
    }
    long bytes = members.size() > 1 ? sum("smaps_rollup", "Pss_Anon", "Pss_Shmem") : 0;
    if (bytes == 0) {
      bytes = sum("status", "RssAnon", "RssShmem");
    }
    return bytes > limitBytes ? bytes : 0;
  }

  private long sum(String file, String... names) {
    long bytes = 0;
    for (long pid : members.keySet()) {
      String text = ProcessStat.readFile(pid, file);
      for (String name : names) {
        bytes += Math.max(0, ProcessStat.bytes(text, name));
      }
    }
    return bytes;
  }
}
