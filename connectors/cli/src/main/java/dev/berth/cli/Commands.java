package dev.berth.cli;

import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;

/**
 * The table of subcommands. Only the one that was asked for is loaded and inspected, which is most
 * of what makes a client command start quickly.
 */
final class Commands {
  /** In the order that help lists them. */
  static final List<String> NAMES = List.of("completion");

  private Commands() {}

  private static @Nullable Class<?> named(String name) {
    return switch (name) {
      case "completion" -> CompletionCommand.class;
      default -> null;
    };
  }

  /** A parser for a command line that starts with this word. */
  static CommandLine parserFor(String first) {
    boolean needsOne = named(first) != null && !first.equals("completion");
    CommandLine parser = new CommandLine(new BerthCommand());
    for (String name : needsOne ? List.of(first) : NAMES) {
      parser.addSubcommand(name, named(name));
    }
    Errors errors = new Errors();
    return parser
        .setExpandAtFiles(false)
        .setCaseInsensitiveEnumValuesAllowed(true)
        .setUsageHelpWidth(100)
        .setUsageHelpLongOptionsMaxWidth(28)
        .setParameterExceptionHandler(errors)
        .setExecutionExceptionHandler(errors);
  }
}
