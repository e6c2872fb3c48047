package dev.berth.cli;

/** Does what client commands do, so that the launcher can list their classes for an archive. */
public final class WarmUp {
  private WarmUp() {}

  public static void main(String[] args) {
    Logging.configure("");
    Commands.parserFor("").execute("--help");
  }
}
