package dev.berth.schemas.spec;

/** Makes users' text fit to be shown in a message or a terminal. */
public final class Text {
  private static final String ELLIPSIS = "...";

  private Text() {}

  /** At most {@code maxChars} characters, ending in three dots if any were cut. */
  public static String clip(String text, int maxChars) {
    if (text.length() <= maxChars) {
      return text;
    }
    String ending = maxChars > ELLIPSIS.length() ? ELLIPSIS : "";
    int end = Math.max(0, maxChars - ending.length());
    if (end > 0 && Character.isHighSurrogate(text.charAt(end - 1))) {
      end--;
    }
    return text.substring(0, end) + ending;
  }

  /** One line without control characters. Tabs and line breaks become spaces. */
  public static String printable(String text) {
    if (isPrintable(text)) {
      return text;
    }
    StringBuilder kept = new StringBuilder(text.length());
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      if (c == '\n' || c == '\t') {
        kept.append(' ');
      } else if (!isControl(c)) {
        kept.append(c);
      }
    }
    return kept.toString();
  }

  /**
   * The start of a piece of input, in quotes, to say what was found. What would be invisible is
   * escaped.
   */
  public static String quote(String text) {
    StringBuilder quoted = new StringBuilder("\"");
    for (char c : clip(text, 60).toCharArray()) {
      boolean invisible =
          isControl(c)
              || Character.getType(c) == Character.FORMAT
              || (c != ' ' && Character.isSpaceChar(c));
      quoted.append(invisible ? "\\u%04x".formatted((int) c) : String.valueOf(c));
    }
    return quoted.append('"').toString();
  }

  static boolean isPrintable(String text) {
    for (int i = 0; i < text.length(); i++) {
      if (isControl(text.charAt(i))) {
        return false;
      }
    }
    return true;
  }

  /** Also the separators and direction marks that break or reorder a line on a screen. */
  static boolean isControl(char c) {
    return Character.isISOControl(c)
        || (c >= 0x2028 && c <= 0x202e)
        || (c >= 0x2066 && c <= 0x2069);
  }
}
