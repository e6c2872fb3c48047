package dev.berth.agent.driver;

import dev.berth.agent.disk.AttemptRecord;
import dev.berth.agent.node.LaunchFailure;
import dev.berth.agent.node.Linux;
import dev.berth.agent.node.TaskUser;
import dev.berth.avro.TaskSpec;
import dev.berth.schemas.spec.Text;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Writes the scripts that become tasks and health checks. Every word of a user's is quoted, so it
 * reaches the program as it was written. Under {@code --run-as} a script is read only after the
 * change of user, so nothing in it, such as LD_PRELOAD, ever acts with the agent's rights.
 */
final class ShellScripts {
  private static final String NO_INPUT = "/dev/null";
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

  private final String env = Linux.require("env", "coreutils");
  private final List<String> isolate = new ArrayList<>();
  private final TaskUser user;

  ShellScripts(TaskUser user) {
    this.user = user;
    // A shell starts background processes with INT and QUIT ignored, and dash cannot undo that.
    List<String> resetSignals = List.of(env, "--default-signal");
    if (Linux.run(List.of(env, "--default-signal", Linux.SHELL, "-c", ":")).isPresent()) {
      isolate.addAll(resetSignals);
    }
    isolate.add(Linux.require("setsid", "util-linux"));
  }

  /** A shell in a session of its own, as the tasks' user, that reads a script from stdin. */
  List<String> asTaskUser() {
    return shell(user.prefix(), "-s");
  }

  /** The same as the agent's own user. */
  List<String> asAgent() {
    return shell(List.of(), "-s");
  }

  /** A command that succeeds if a task could be started, and could reach its directory. */
  List<String> trial(Path attempts) {
    return shell(user.prefix(), "-c", "cd -P " + quote(attempts.toString()) + " && cat </dev/null");
  }

  private List<String> shell(List<String> asUser, String... arguments) {
    return Stream.of(isolate, asUser, List.of(Linux.SHELL), List.of(arguments))
        .flatMap(List::stream)
        .toList();
  }

  /** How a fork of the launcher runs a start script. With no change of user it reads it itself. */
  String runStartScript() {
    // A task that writes to /dev/stdout opens its pipe again, in its own name.
    return user instanceof TaskUser.Other other
        ? "chown %s /proc/self/fd/1 /proc/self/fd/2; exec %s <start"
            .formatted(Integer.toUnsignedString(other.userId()), quote(asTaskUser()))
        : ". ./start";
  }

  String startScript(TaskLaunch launch) {
    List<String> wrapper = new ArrayList<>();
    if (user instanceof TaskUser.Caller) {
      wrapper.addAll(isolate);
      wrapper.add("--");
    }
    TaskSpec task = launch.task();
    if (task.getCommand() == null && task.getArgv().isEmpty()) {
      throw LaunchFailure.ofJob("it has no command");
    }
    List<String> command =
        task.getCommand() == null ? task.getArgv() : inShell(task.getCommand(), launch);
    String stdin = task.getInput() == null ? NO_INPUT : launch.attempt().files().input().toString();
    return script(workdir(launch), launch.environment(), wrapper, command, stdin);
  }

  /** For {@link #asTaskUser}. */
  String checkScript(TaskLaunch launch, String command, String mark) {
    Map<String, String> environment = new TreeMap<>(launch.environment());
    environment.put(AttemptRecord.MARK, mark);
    return script(workdir(launch), environment, List.of(), inShell(command, launch), NO_INPUT);
  }

  /** Debian's sh passes on no variable with a name like {@code a.b}, and bash does. */
  private static List<String> inShell(String command, TaskLaunch launch) {
    for (String name : launch.environment().keySet()) {
      if (!VARIABLE.matcher(name).matches()) {
        String lack =
            "%s can pass through a shell only if the node has bash; give the command as a list"
                .formatted(Text.quote(name));
        String bash = Linux.find("bash").orElseThrow(() -> LaunchFailure.ofJob(lack));
        return List.of(bash, "--posix", "-c", "--", command, Linux.SHELL);
      }
    }
    return List.of(Linux.SHELL, "-c", "--", command);
  }

  private static String workdir(TaskLaunch launch) {
    String workdir = launch.task().getWorkdir();
    if (workdir != null && !workdir.startsWith("/")) {
      throw LaunchFailure.ofJob("its workdir is not an absolute path");
    }
    return workdir != null ? workdir : launch.attempt().files().work().toString();
  }

  private String script(
      String workdir,
      Map<String, String> environment,
      List<String> wrapper,
      List<String> command,
      String stdin) {
    StringBuilder script = new StringBuilder();
    script.append("cd -P ").append(quote(workdir)).append(" 2>/dev/null");
    script.append(orGiveUp("the workdir \"" + workdir + "\" is missing or may not be entered"));
    script.append("unset OLDPWD\n");
    List<String> words = new ArrayList<>();
    environment.forEach(
        (name, value) -> {
          if (name.isEmpty() || name.contains("=")) {
            throw LaunchFailure.ofJob("\"" + name + "\" cannot be the name of a variable");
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
    return script
        .append("exec ")
        .append(quote(words))
        .append(" <" + quote(stdin) + "\n")
        .toString();
  }

  private static String orGiveUp(String cause) {
    return " || { printf '%s\\n' " + quote(TaskDriver.CANNOT_START + cause) + " >&2; exit 127; }\n";
  }

  private static String quote(List<String> words) {
    return words.stream().map(ShellScripts::quote).collect(Collectors.joining(" "));
  }

  static String quote(String word) {
    if (word.indexOf('\0') >= 0) {
      throw LaunchFailure.ofJob("a command, variable or workdir cannot hold a NUL character");
    }
    return "'" + word.replace("'", "'\\''") + "'";
  }
}
