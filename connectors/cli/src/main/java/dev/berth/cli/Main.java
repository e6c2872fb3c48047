package dev.berth.cli;

/** The entry point of {@code berth}. */
public final class Main {
  private Main() {}

  public static void main(String[] args) {
    String command = args.length == 0 ? "" : args[0];
    Logging.configure(command);
    System.exit(Subcommands.parserFor(command).execute(args));
  }
}
