package dev.berth.schemas.files;

import dev.berth.avro.PoolSpec;
import dev.berth.avro.QueueSpec;
import dev.berth.schemas.spec.Names;
import dev.berth.schemas.spec.PoolCheck;
import dev.berth.schemas.spec.Refusal;
import dev.berth.schemas.spec.Text;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A pool's configuration as its file gives it; {@code pool} is the file's {@code name}. */
public record PoolFile(@Nullable String pool, PoolSpec spec) implements SpecFile {
  /** A queue, and where it was written. */
  private record Written(QueueSpec queue, Value keys) {}

  /** Reads and checks a pool's settings, with or without {@code kind: pool}. */
  public static PoolFile from(Value document) {
    document.requireKind("pool");
    PoolSpec spec = PoolKeys.POOL.read(document, "kind", "name", "queues");
    Map<String, Written> byPath = new LinkedHashMap<>();
    readQueues(document, "", byPath);
    spec.setQueues(byPath.values().stream().map(Written::queue).toList());
    Value nameKey = document.get("name");
    String name = nameKey == null ? null : nameKey.text();
    try {
      if (name != null) {
        Names.check("name", name);
      }
      PoolCheck.check(spec);
    } catch (Refusal refusal) {
      List<String> path = refusal.keys();
      Written queue =
          path.size() > 1 && path.get(0).equals("queues") ? byPath.get(path.get(1)) : null;
      throw (queue == null
              ? document.nearest(path)
              : queue.keys.nearest(path.subList(2, path.size())))
          .locate(refusal);
    }
    return new PoolFile(name, spec);
  }

  private static void readQueues(Value parent, String prefix, Map<String, Written> byPath) {
    Value list = parent.get("queues");
    for (Value keys : list == null ? List.<Value>of() : list.items()) {
      QueueSpec queue = PoolKeys.QUEUE.read(keys, "name", "queues");
      queue.setPath(prefix + keys.require("name").parse(PoolFile::queueName));
      Written twin = byPath.put(queue.getPath(), new Written(queue, keys));
      if (twin != null) {
        throw keys.locate(
            Refusal.invalid("two queues have this name; the other is on line " + twin.keys.line())
                .under("queues", queue.getPath()));
      }
      readQueues(keys, queue.getPath() + ".", byPath);
    }
  }

  private static String queueName(String name) {
    if (name.contains(".")) {
      throw Refusal.invalid(
          Text.quote(name) + " has a dot; put a child in its parent's list of queues");
    }
    Names.checkWord("queue", name);
    return name;
  }

  @Override
  public Map<String, Object> toTree() {
    Map<String, Object> tree = new LinkedHashMap<>();
    tree.put("kind", "pool");
    if (pool != null) {
      tree.put("name", pool);
    }
    tree.putAll(PoolKeys.POOL.print(spec, false));
    Map<String, List<QueueSpec>> byPrefix = new HashMap<>();
    for (QueueSpec queue : spec.getQueues()) {
      String prefix = queue.getPath().substring(0, queue.getPath().lastIndexOf('.') + 1);
      byPrefix.computeIfAbsent(prefix, unused -> new ArrayList<>()).add(queue);
    }
    printQueues(tree, "", byPrefix);
    return tree;
  }

  private static void printQueues(
      Map<String, Object> parent, String prefix, Map<String, List<QueueSpec>> byPrefix) {
    List<Map<String, Object>> list = new ArrayList<>();
    for (QueueSpec queue : byPrefix.getOrDefault(prefix, List.of())) {
      Map<String, Object> keys = new LinkedHashMap<>();
      keys.put("name", queue.getPath().substring(prefix.length()));
      keys.putAll(PoolKeys.QUEUE.print(queue, false));
      printQueues(keys, queue.getPath() + ".", byPrefix);
      list.add(keys);
    }
    if (!list.isEmpty()) {
      parent.put("queues", list);
    }
  }
}
