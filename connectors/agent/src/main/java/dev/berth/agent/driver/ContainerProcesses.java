package dev.berth.agent.driver;

import dev.berth.agent.node.ProcessStat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Chooses who in a container gets a signal. The engine's client cannot pass it on: without root it
 * may fork first, and it knows only the main process, which is often a shell with no handler.
 */
final class ContainerProcesses {
  private ContainerProcesses() {}

  /**
   * The outermost processes that expect the signal, or all if none does. Empty if none of the
   * attempt's processes is in a container.
   */
  static List<Long> toSignal(List<ProcessStat> ofAttempt, int signal) {
    int outside = namespacedPids(ProcessHandle.current().pid()).size();
    Map<Long, ProcessStat> inside =
        ofAttempt.stream()
            .filter(process -> isTheTasks(process.pid(), outside))
            .collect(Collectors.toMap(ProcessStat::pid, process -> process, (one, again) -> one));
    List<Long> outermost =
        inside.values().stream()
            .filter(process -> signal > 0 && process.expects(signal))
            .filter(
                process ->
                    Stream.iterate(
                            inside.get(process.parent()),
                            Objects::nonNull,
                            ancestor -> inside.get(ancestor.parent()))
                        .limit(inside.size())
                        .noneMatch(ancestor -> ancestor.expects(signal)))
            .map(ProcessStat::pid)
            .toList();
    return outermost.isEmpty() ? List.copyOf(inside.keySet()) : outermost;
  }

  /** The init that the engine adds expects every signal, only to pass it to the main process. */
  private static boolean isTheTasks(long pid, int outside) {
    List<String> pids = namespacedPids(pid);
    return pids.size() > outside
        && !(pids.get(pids.size() - 1).equals("1")
            && ProcessStat.readFile(pid, "comm").matches("(podman-|docker-)?init\n"));
  }

  /** Its id in each namespace that it is in, from the outermost. */
  private static List<String> namespacedPids(long pid) {
    return ProcessStat.readFile(pid, "status")
        .lines()
        .filter(line -> line.startsWith("NSpid:"))
        .flatMap(line -> Stream.of(line.split("\t", -1)).skip(1))
        .toList();
  }
}
