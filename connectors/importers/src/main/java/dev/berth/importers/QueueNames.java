package dev.berth.importers;

import dev.berth.schemas.spec.Limits;
import dev.berth.schemas.spec.Text;

/** Turns another scheduler's queue names into paths of Berth, which has no queue {@code root}. */
final class QueueNames {
  private QueueNames() {}

  /** {@code parent} is empty for a child of the root. */
  static String path(String parent, String name, int line, Warnings warnings) {
    String word = Text.clip(name, Limits.NAME_CHARS).replaceAll("[^A-Za-z0-9_-]", "-");
    if (!word.equals(name)) {
      warnings.add(line, "the queue " + Text.quote(name) + " was renamed " + Text.quote(word));
    }
    return parent.isEmpty() ? word : parent + "." + word;
  }
}
