package dev.berth.agent;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Writes the scripts that become tasks and health checks. Every word of a user's is quoted, so it
 * reaches the program as it was written. Under {@code --run-as} a script is read only after the
 * change of user, so nothing in it, such as LD_PRELOAD, ever acts with the agent's rights.
 */
final class Shell {
  /** Begins the one line of stderr with which a script gives up. */
  static final String CANNOT_START = "berth: cannot start: ";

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

  private final String env = Host.require("env", "coreutils");
  private final List<String> isolate = new ArrayList<>();
  private final TaskUser user;

  Shell(TaskUser user) {
    this.user = user;
    // A shell starts background processes with INT and QUIT ignored, and dash cannot undo that.
    List<String> resetSignals = List.of(env, "--default-signal");
    if (Host.run(List.of(env, "--default-signal", Host.SHELL, "-c", ":")).isPresent()) {
      isolate.addAll(resetSignals);
    }
    isolate.add(Host.require("setsid", "util-linux"));
  }

  /** A shell in a session of its own, as the tasks' user, that reads a script from stdin. */
  List<String> asTaskUser() {
    List<String> words = new ArrayList<>(isolate);
    words.addAll(user.prefix());
    words.addAll(List.of(Host.SHELL, "-s"));
    return words;
  }

  /** The same as the agent's own user. */
  List<String> asAgent() {
    List<String> words = new ArrayList<>(isolate);
    words.addAll(List.of(Host.SHELL, "-s"));
    return words;
  }

  /** How a fork of the launcher runs a start script. With no change of user it reads it itself. */
  String runStartScript() {
    return user instanceof TaskUser.Other ? "exec " + quote(asTaskUser()) + " <start" : ". ./start";
  }

  String startScript(String workdir, Map<String, String> environment, List<String> command) {
    List<String> wrapper = new ArrayList<>();
    if (user instanceof TaskUser.Caller) {
      wrapper.addAll(isolate);
      wrapper.add("--");
    }
    return script(workdir, environment, wrapper, command);
  }

  /** For {@link #asTaskUser}. */
  String checkScript(String workdir, Map<String, String> environment, String command) {
    return script(workdir, environment, List.of(), List.of(Host.SHELL, "-c", command));
  }

  private String script(
      String workdir, Map<String, String> environment, List<String> wrapper, List<String> command) {
    StringBuilder script = new StringBuilder();
    script.append("cd -P ").append(quote(workdir)).append(" 2>/dev/null");
    script.append(orGiveUp("the workdir \"" + workdir + "\" is missing or may not be entered"));
    script.append("unset OLDPWD\n");
    List<String> words = new ArrayList<>();
    environment.forEach(
        (name, value) -> {
          if (name.isEmpty() || name.contains("=")) {
            throw new CannotStart("\"" + name + "\" cannot be the name of a variable");
          } else if (VARIABLE.matcher(name).matches() && !SPECIAL.contains(name)) {
            script.append("export ").append(name).append('=').append(quote(value)).append('\n');
          } else {
            words.add(name + "=" + value);
          }
        });
    if (!words.isEmpty()) {
      words.addAll(0, List.of(env, "--"));
    }
    String program = command.get(0);
    if (program.contains("/")) {
      script.append("[ -f ").append(quote(program)).append(" ]");
      script.append(orGiveUp("there is no file \"" + program + "\" on this node"));
      script.append("[ -x ").append(quote(program)).append(" ]");
      script.append(orGiveUp("the file \"" + program + "\" is not executable"));
    } else {
      script.append("command -v -- ").append(quote(program)).append(" >/dev/null");
      script.append(orGiveUp("there is no executable \"" + program + "\" on the task's PATH"));
    }
    words.addAll(wrapper);
    words.addAll(command);
    return script.append("exec ").append(quote(words)).append(" </dev/null\n").toString();
  }

  private static String orGiveUp(String cause) {
    return " || { printf '%s\\n' " + quote(CANNOT_START + cause) + " >&2; exit 127; }\n";
  }

  private static String quote(List<String> words) {
    return words.stream().map(Shell::quote).collect(Collectors.joining(" "));
  }

  static String quote(String word) {
    if (word.indexOf('\0') >= 0) {
      throw new CannotStart("a command, variable or workdir cannot hold a NUL character");
    }
    return "'" + word.replace("'", "'\\''") + "'";
  }
}
