package dev.berth.agent.node;

import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Quotes words for {@code sh}, so that they reach a program as they were written. */
public final class Shell {
  private static final Pattern VARIABLE = Pattern.compile("[A-Za-z_][A-Za-z0-9_]*");

  /** Names that some shell will not assign, or assigns again by itself. */
  private static final Set<String> SPECIAL =
      Set.of(
          "_",
          "BASHOPTS",
          "BASHPID",
          "BASH_VERSINFO",
          "EUID",
          "GROUPS",
          "LINENO",
          "OPTIND",
          "PPID",
          "RANDOM",
          "SECONDS",
          "SHELLOPTS",
          "SHLVL",
          "UID");

  private Shell() {}

  public static String quote(List<String> words) {
    return words.stream().map(Shell::quote).collect(Collectors.joining(" "));
  }

  public static String quote(String word) {
    if (word.indexOf('\0') >= 0) {
      throw LaunchFailure.ofJob("a command, variable or workdir cannot hold a NUL character");
    }
    return "'" + word.replace("'", "'\\''") + "'";
  }

  public static boolean isVariable(String name) {
    return VARIABLE.matcher(name).matches();
  }

  public static boolean canExport(String name) {
    return isVariable(name) && !SPECIAL.contains(name);
  }

  /**
   * A line that sets the variable. Unlike an argument of {@code env}, {@code ps} never shows it.
   */
  public static String export(String name, String value) {
    return "export " + name + "=" + quote(value) + "\n";
  }
}
