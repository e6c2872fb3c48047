package dev.berth.schemas.spec;

/**
 * What may be a name. Names go into record keys, URLs and paths, so they hold no separator of any
 * of these. In each check, {@code what} is the key that a refusal names.
 */
public final class Names {
  private Names() {}

  /** For pools, jobs, nodes and roles. */
  public static void check(String what, String name) {
    checkLength(what, name);
    if (!consistsOf(name, "._-") || name.equals(".") || name.equals("..")) {
      throw refusal(what, "letters, digits, '.', '_' and '-'", name);
    }
  }

  /** Users are named by other systems, so e-mail addresses and any script's letters pass. */
  public static void checkUser(String what, String name) {
    checkLength(what, name);
    for (int i = 0; i < name.length(); i++) {
      char c = name.charAt(i);
      if (c == '/' || c == ' ' || Text.isControl(c)) {
        throw refusal(what, "printable characters other than spaces and '/'", name);
      }
    }
  }

  /** For labels and resources, which may have a prefix, as in {@code example.com/rack}. */
  static void checkLabel(String what, String name) {
    checkLength(what, name);
    if (!consistsOf(name, "._-/")) {
      throw refusal(what, "letters, digits, '.', '_', '-' and '/'", name);
    }
  }

  /** For ports, and for each part of a queue's path. */
  public static void checkWord(String what, String name) {
    checkLength(what, name);
    if (!consistsOf(name, "_-")) {
      throw refusal(what, "letters, digits, '_' and '-'", name);
    }
  }

  static void checkQueuePath(String what, String path) {
    int start = 0;
    for (int depth = 1; start <= path.length(); depth++) {
      Expect.withinLimit(what, depth, Limits.QUEUE_DEPTH, "levels of queues");
      int dot = path.indexOf('.', start);
      int end = dot < 0 ? path.length() : dot;
      checkWord(what, path.substring(start, end));
      start = end + 1;
    }
  }

  /** Programs read names that no shell could assign, such as {@code discovery.type}. */
  static void checkVariable(String what, String name) {
    if (name.isEmpty() || name.indexOf('=') >= 0 || !Text.isPrintable(name)) {
      throw refusal(what, "printable characters other than '='", name);
    }
  }

  private static void checkLength(String what, String name) {
    if (name.isEmpty()) {
      throw Expect.invalid(what, "expected a name, found none");
    }
    Expect.withinLimit(what, name.length(), Limits.NAME_CHARS, "characters in a name");
  }

  private static boolean consistsOf(String name, String punctuation) {
    for (int i = 0; i < name.length(); i++) {
      char c = name.charAt(i);
      boolean plain = (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9') || (c >= 'A' && c <= 'Z');
      if (!plain && punctuation.indexOf(c) < 0) {
        return false;
      }
    }
    return true;
  }

  private static Refusal refusal(String what, String allowed, String name) {
    return Expect.invalid(what, "expected a name of " + allowed + ", found " + Text.quote(name));
  }
}
