package dev.berth.agent.driver;

import dev.berth.agent.disk.AttemptRecord;
import dev.berth.agent.node.ProcessStat;
import dev.berth.agent.node.TaskAccounts;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * The host's processes, each as it was when first seen. A scan lists /proc and reads only what is
 * new, so it is cheap enough to follow every exit.
 */
final class ProcessTable {
  private static final String MARK = AttemptRecord.MARK;
  private static final String NO_MARK = "none";

  /** Within this time no id is used, freed and used again. */
  private static final long TRUST_MS = 2_000;

  private static final int ENVIRONMENT_READS = 20;

  private Map<Long, ProcessStat> byPid = new HashMap<>();
  private final Map<ProcessStat, String> marks = new HashMap<>();
  private final Map<Long, List<ProcessStat>> byParent = new HashMap<>();
  private final Map<Long, List<ProcessStat>> bySession = new HashMap<>();
  private final Map<String, List<ProcessStat>> byMark = new HashMap<>();
  private final TaskAccounts accounts;
  private long scannedMs;

  ProcessTable(TaskAccounts accounts) {
    this.accounts = accounts;
  }

  /** Looks for marks on processes that began at {@code sinceTicks} or later, but for the known. */
  void scan(long nowMs, long sinceTicks, Set<Long> known) {
    Map<Long, ProcessStat> before = nowMs - scannedMs < TRUST_MS ? byPid : Map.of();
    scannedMs = nowMs;
    byPid = new HashMap<>();
    for (String name : Objects.requireNonNull(new File("/proc").list(), "cannot list /proc")) {
      if (Character.isDigit(name.charAt(0))) {
        long pid = Long.parseLong(name);
        ProcessStat process = before.containsKey(pid) ? before.get(pid) : ProcessStat.read(pid);
        if (process != null) {
          byPid.put(pid, process);
        }
      }
    }
    marks.keySet().removeIf(process -> !process.equals(byPid.get(process.pid())));
    byParent.clear();
    bySession.clear();
    byMark.clear();
    for (ProcessStat process : byPid.values()) {
      if (process.startTicks() >= sinceTicks) {
        add(byParent, process.parent(), process);
        add(bySession, process.session(), process);
        if (isDetached(process) && !known.contains(process.pid())) {
          add(byMark, marks.computeIfAbsent(process, this::readMark), process);
        }
      }
    }
  }

  @Nullable ProcessStat get(long pid) {
    return byPid.get(pid);
  }

  List<ProcessStat> childrenOf(long pid) {
    return byParent.getOrDefault(pid, List.of());
  }

  List<ProcessStat> inSession(long session) {
    return bySession.getOrDefault(session, List.of());
  }

  List<ProcessStat> marked(String mark) {
    return byMark.getOrDefault(mark, List.of());
  }

  List<ProcessStat> sessionLeaders() {
    return byPid.values().stream().filter(process -> process.pid() == process.session()).toList();
  }

  /** The mark of a process that is not in its parent's session, if it has one. */
  @Nullable String markOf(ProcessStat process) {
    String mark = marks.getOrDefault(process, NO_MARK);
    return mark.equals(NO_MARK) ? null : mark;
  }

  /** Whether a process that is not asleep has one of these files for its stdout. */
  boolean isAnyWriting(List<String> files) {
    return byPid.values().stream()
        .filter(process -> files.contains(link(Path.of("/proc/" + process.pid() + "/fd/1"))))
        .map(ProcessStat::again)
        .anyMatch(now -> now != null && (now.state() == 'R' || now.state() == 'D'));
  }

  /** Empty if the process is gone or is not ours to look at. */
  static String link(Path inProc) {
    try {
      return Files.readSymbolicLink(inProc).toString();
    } catch (IOException e) {
      return "";
    }
  }

  /** Any other process is found through its parent. */
  private boolean isDetached(ProcessStat process) {
    ProcessStat parent = byPid.get(process.parent());
    return parent == null || parent.session() != process.session();
  }

  private String readMark(ProcessStat process) {
    String environment = ProcessStat.readFile(process.pid(), "environ");
    // For a moment while it loads a new program, a process shows no environment.
    for (int i = 1; environment.isEmpty() && i < ENVIRONMENT_READS; i++) {
      ProcessStat now = process.again();
      environment = ProcessStat.readFile(process.pid(), "environ");
      if (now == null || (now.state() != 'R' && now.state() != 'D')) {
        break;
      }
      LockSupport.parkNanos(500_000);
    }
    if (environment.isEmpty()) {
      String file = "/proc/" + process.pid() + "/environ";
      environment =
          accounts
              .ownerOf(process.pid())
              .map(owner -> owner.grep(List.of("-z", "^" + MARK + "=", file)))
              .orElse("");
    }
    String entries = "\0" + environment + "\0";
    int start = entries.indexOf("\0" + MARK + "=");
    return start < 0
        ? NO_MARK
        : entries.substring(start + MARK.length() + 2, entries.indexOf('\0', start + 1));
  }

  private static <K> void add(Map<K, List<ProcessStat>> index, K key, ProcessStat process) {
    index.computeIfAbsent(key, absent -> new ArrayList<>()).add(process);
  }
}
