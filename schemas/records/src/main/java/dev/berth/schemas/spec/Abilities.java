package dev.berth.schemas.spec;

import dev.berth.avro.TaskSpec;
import java.util.List;

/** What a node says that it can do. A task goes only to a node that has all it needs of these. */
public final class Abilities {
  public static final String COMMAND = "command";

  /** It gives a command its input on stdin. Every handler takes an input. */
  public static final String INPUT = "input";

  public static final String FILES = "files";
  public static final String FETCH = "fetch";
  public static final String SECRETS = "secrets";
  public static final String IMAGE = "image";
  public static final String OUTPUT_PATH = "output-path";
  public static final String WARN = "warn";
  public static final String FIXED_PORTS = "fixed-ports";

  // How a node runs its tasks. No task asks for these.
  public static final String CGROUP_V1 = "cgroup-v1";
  public static final String CGROUP_V2 = "cgroup-v2";
  public static final String CPU_LIMIT = "cpu-limit";
  public static final String ACCOUNTS = "accounts";
  public static final String VERIFIED_ONLY = "verified-only";

  /** No heartbeat says this. Every node has it that does not say {@link #VERIFIED_ONLY}. */
  public static final String UNVERIFIED = "unverified";

  /** All that a command can need. */
  public static final List<String> OF_COMMANDS =
      List.of(COMMAND, INPUT, FILES, FETCH, SECRETS, IMAGE, OUTPUT_PATH, WARN, FIXED_PORTS);

  private static final String HANDLER = "handler:";

  private Abilities() {}

  public static String handler(String name) {
    return HANDLER + name;
  }

  public static List<String> handlersAmong(List<String> abilities) {
    return abilities.stream()
        .filter(ability -> ability.startsWith(HANDLER))
        .map(ability -> ability.substring(HANDLER.length()))
        .toList();
  }

  public static List<String> neededBy(TaskSpec task) {
    if (task.getHandler() != null) {
      return List.of(handler(task.getHandler()));
    }
    return OF_COMMANDS.stream().filter(ability -> needs(task, ability)).toList();
  }

  private static boolean needs(TaskSpec task, String ability) {
    return switch (ability) {
      case INPUT -> task.getInput() != null;
      case FILES -> !task.getFiles().isEmpty();
      case FETCH -> task.getFiles().values().stream().anyMatch(file -> file.getUrl() != null);
      case SECRETS -> !task.getSecrets().isEmpty();
      case IMAGE -> task.getImage() != null;
      case OUTPUT_PATH -> task.getStdout() != null || task.getStderr() != null;
      case WARN -> task.getWarn() != null;
      case FIXED_PORTS -> !task.getFixedPorts().isEmpty();
      default -> true;
    };
  }

  /** To follow "can" or "cannot". */
  public static String describe(String ability) {
    return switch (ability) {
      case COMMAND -> "run commands";
      case INPUT -> "give a command its input";
      case FILES -> "give a task files (an agent of 0.1 cannot)";
      case FETCH -> "fetch a file by its URL (an agent needs curl)";
      case SECRETS -> "give a task secrets (an agent needs --secrets)";
      case IMAGE -> "run a container image (an agent needs podman, or --container-engine)";
      case OUTPUT_PATH -> "send output to a path (an agent of 0.1 cannot)";
      case WARN -> "warn a task of its time limit (an agent of 0.1 cannot)";
      case FIXED_PORTS -> "give a task a fixed port (an agent of 0.1 cannot)";
      case UNVERIFIED ->
          "run a job that is not verified (an agent with --run-as-submitter needs --run-as for that)";
      default -> "run the " + ability.replace(':', ' ');
    };
  }
}
