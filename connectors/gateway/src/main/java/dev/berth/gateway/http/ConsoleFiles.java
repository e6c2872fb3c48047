package dev.berth.gateway.http;

import io.javalin.http.Context;
import java.io.IOException;
import java.io.InputStream;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Serves the console's files from the jar. They hold no data, so they need no token. */
final class ConsoleFiles {
  private static final Pattern FILE = Pattern.compile("(?:[a-z]+/)?[a-z-]+\\.([a-z]+)");
  private static final Map<String, String> TYPES =
      Map.of(
          "html", "text/html; charset=utf-8",
          "js", "text/javascript; charset=utf-8",
          "css", "text/css; charset=utf-8",
          "svg", "image/svg+xml");

  private ConsoleFiles() {}

  static void serve(Context context, String file) throws IOException {
    Matcher name = FILE.matcher(file);
    String type = name.matches() ? TYPES.get(name.group(1)) : null;
    try (InputStream in =
        type == null
            ? null
            : ConsoleFiles.class.getResourceAsStream("/dev/berth/gateway/console/" + file)) {
      if (type == null || in == null) {
        throw Problem.notFound("the console has no such file; open / instead");
      }
      context.contentType(type).result(in.readAllBytes());
    }
  }
}
