package dev.berth.cli.terminal;

import dev.berth.schemas.spec.Text;

/** Lines for a person. They often quote other users' text, so they lose control characters. */
public final class Say {
  private Say() {}

  /** Whether stdout is a terminal. The launcher says so, since Java cannot tell. */
  public static boolean toTerminal() {
    return Boolean.getBoolean("berth.terminal");
  }

  public static boolean notesToTerminal() {
    return Boolean.getBoolean("berth.terminal.stderr");
  }

  /** What was asked for, on stdout. */
  public static void result(String line) {
    System.out.println(Text.printable(line));
  }

  /** Progress, hints and warnings, on stderr. */
  public static void note(String line) {
    System.out.flush();
    System.err.println(Text.printable(line));
  }

  public static void warning(String line) {
    note("berth: warning: " + line);
  }

  public static void error(String line) {
    note("berth: " + line);
  }
}
