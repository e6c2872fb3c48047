package dev.berth.importers;

import dev.berth.avro.PoolSpec;
import dev.berth.avro.QueueRoute;
import dev.berth.avro.QueueSpec;
import dev.berth.schemas.files.PoolFile;
import dev.berth.schemas.files.Source;
import java.util.List;

/** An import as {@code berth apply} would read it, which also passes it through every check. */
record Imported(PoolSpec pool, String warnings) {
  static Imported from(String text) {
    PoolImport result = PoolImport.from(new Source("f", text));
    return new Imported(
        PoolFile.from(new Source("printed", result.toYaml()).document()).spec(),
        String.join("\n", result.warnings()));
  }

  QueueSpec queue(String path) {
    return pool.getQueues().stream()
        .filter(queue -> queue.getPath().equals(path))
        .findFirst()
        .orElseThrow();
  }

  /** Each like {@code ana @ops tier=web > prod}. */
  List<String> routes() {
    return pool.getRoutes().stream().map(Imported::describe).toList();
  }

  private static String describe(QueueRoute route) {
    StringBuilder text = new StringBuilder();
    if (route.getUser() != null) {
      text.append(route.getUser()).append(' ');
    }
    if (route.getGroup() != null) {
      text.append('@').append(route.getGroup()).append(' ');
    }
    route.getLabel().forEach((key, value) -> text.append(key + "=" + value + " "));
    return text + "> " + route.getQueue();
  }
}
