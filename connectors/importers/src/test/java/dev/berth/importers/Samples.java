package dev.berth.importers;

import dev.berth.schemas.files.Source;
import java.nio.file.Path;

/** The sample files of the importers, and those of the module that reads job and pool files. */
final class Samples {
  private Samples() {}

  static Source source(String resource) {
    String module = resource.startsWith("files/") ? "../../schemas/files" : ".";
    Path file = Path.of(module, "src/test/resources", resource);
    return new Source(file.getFileName().toString(), Source.read(file).text());
  }
}
