package dev.berth.cli;

import dev.berth.cli.terminal.Stdout;

/** The entry point of {@code berth}. */
public final class Main {
  private Main() {}

  public static void main(String[] args) {
    String command = args.length == 0 ? "" : args[0];
    Logging.configure(command);
    Stdout stdout = Stdout.install();
    System.exit(stdout.conclude(Subcommands.parserFor(command).execute(args)));
  }
}
