package dev.berth.cli;

import java.util.Map;

/**
 * Keeps the libraries quiet. Daemons log Berth's own news and the libraries' errors; other commands
 * speak for themselves. BERTH_LOG sets one level for everything.
 */
final class Logging {
  private Logging() {}

  /** Must run before the first logger is made. A property that the user has set stays. */
  static void configure(String command) {
    boolean daemon = command.equals("server") || command.equals("agent");
    String asked = System.getenv("BERTH_LOG");
    Map.of(
            "defaultLogLevel",
            asked != null ? asked : daemon ? "error" : "off",
            "log.dev.berth",
            asked != null ? asked : daemon ? "info" : "warn",
            // Jetty's debug output has whole requests, tokens included.
            "log.org.eclipse.jetty",
            asked != null ? "warn" : daemon ? "error" : "off",
            "showDateTime",
            "true",
            "dateTimeFormat",
            daemon ? "yyyy-MM-dd'T'HH:mm:ss.SSSXXX" : "HH:mm:ss",
            "showThreadName",
            String.valueOf(asked != null),
            "showShortLogName",
            "true")
        .forEach(
            (key, value) ->
                System.getProperties().putIfAbsent("org.slf4j.simpleLogger." + key, value));
  }

  static boolean wantsStackTraces() {
    return System.getenv("BERTH_LOG") != null;
  }
}
