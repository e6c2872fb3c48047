package dev.berth.cli.jobs;

import dev.berth.cli.terminal.Failure;
import dev.berth.schemas.files.JobFile;
import dev.berth.schemas.spec.Text;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Finds jobs in the files that wait for each other, which the scheduler could only call unknown.
 */
final class AfterCycles {
  private record Key(String pool, String name) {}

  private AfterCycles() {}

  static void check(List<Document> documents) {
    Map<Key, List<Key>> awaited = new LinkedHashMap<>();
    for (Document document : documents) {
      if (document.file() instanceof JobFile job) {
        awaited.put(
            new Key(document.pool(), job.spec().getName()),
            job.spec().getAfter().keySet().stream()
                .map(name -> new Key(document.pool(), name))
                .toList());
      }
    }
    Set<Key> cleared = new HashSet<>();
    for (Key start : awaited.keySet()) {
      // A chain may be as long as the file, so the path is a stack of its own.
      Deque<Key> path = new ArrayDeque<>(List.of(start));
      Set<Key> onPath = new HashSet<>(path);
      while (!path.isEmpty()) {
        Key next =
            awaited.getOrDefault(path.getLast(), List.of()).stream()
                .filter(key -> !cleared.contains(key))
                .findFirst()
                .orElse(null);
        if (next == null) {
          cleared.add(path.removeLast());
        } else if (onPath.add(next)) {
          path.addLast(next);
        } else {
          String cycle =
              path.stream()
                  .dropWhile(key -> !key.equals(next))
                  .map(Key::name)
                  .collect(Collectors.joining(" waits for "));
          throw Failure.usage(
              "after: this is a cycle, so nothing was applied: %s waits for %s"
                  .formatted(Text.clip(cycle, 500), next.name()));
        }
      }
    }
  }
}
