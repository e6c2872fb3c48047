package dev.berth.schemas.files;

import dev.berth.schemas.spec.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One document of a file that can be applied: a job, or a pool's configuration. */
public sealed interface SpecFile permits JobFile, PoolFile {
  /** The pool that the document names, or null if it leaves that to the caller. */
  @Nullable String pool();

  /** The document as maps, lists and scalars, ready for JSON, with defaults left out. */
  Map<String, Object> toTree();

  default String toYaml() {
    return YamlWriter.write(toTree());
  }

  /** Every document, checked and in order. One bad document refuses them all. */
  static List<SpecFile> readAll(Source source) {
    List<SpecFile> files = new ArrayList<>();
    source.forEachDocument(document -> document.items().forEach(item -> files.add(from(item))));
    if (files.isEmpty()) {
      throw source.empty();
    }
    return files;
  }

  static SpecFile from(Value document) {
    Value kind = document.get("kind");
    if (kind == null && document.get("queues") != null && document.get("command") == null) {
      throw document.refusal("a pool file needs the line \"kind: pool\"");
    }
    if (kind == null || kind.text().equalsIgnoreCase("job")) {
      return JobFile.from(document);
    }
    if (kind.text().equalsIgnoreCase("pool")) {
      return PoolFile.from(document);
    }
    throw kind.refusal("expected job or pool, found " + Text.quote(kind.text()));
  }
}
