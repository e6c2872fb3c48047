package dev.berth.cli.jobs;

/**
 * The row of a terminal that the cursor is on. It is drawn over with carriage returns and spaces,
 * which every terminal knows. Each method gives what to write.
 */
final class LastRow {
  private String shown = "";

  String show(String text) {
    String before = shown;
    shown = text;
    if (text.startsWith(before)) {
      return text.substring(before.length());
    }
    return "\r" + " ".repeat(before.length()) + "\r" + text;
  }

  /** Leaves this text on the row, and goes to the next. */
  String end(String text) {
    String output = show(text) + "\n";
    shown = "";
    return output;
  }
}
