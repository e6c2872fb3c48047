package dev.berth.importers;

import dev.berth.schemas.files.Source;
import java.nio.file.Path;

/** The sample files of the importers, and those of the module that reads job and pool files. */
final class Samples {
  private Samples() {}

  /** A capacity-scheduler.xml with one {@code key=value} on each line, from line 2. */
  static String xml(String... settings) {
    StringBuilder xml = new StringBuilder("<configuration>\n");
    for (String setting : settings) {
      xml.append("<property><name>")
          .append(setting.startsWith("yarn.") ? "" : YarnSettings.PREFIX)
          .append(setting.replaceFirst("=", "</name><value>"))
          .append("</value></property>\n");
    }
    return xml + "</configuration>";
  }

  static Source source(String resource) {
    String module = resource.startsWith("files/") ? "../../schemas/files" : ".";
    Path file = Path.of(module, "src/test/resources", resource);
    return new Source(file.getFileName().toString(), Source.read(file).text());
  }
}
