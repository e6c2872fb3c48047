package dev.berth.schemas.spec;

import dev.berth.avro.TaskSpec;
import java.util.List;

/** What a node says that it can do. A task goes only to a node that has all it needs of these. */
public final class Abilities {
  public static final String COMMAND = "command";

  /** It gives a command its input on stdin. Every handler takes an input. */
  public static final String INPUT = "input";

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
    return task.getInput() == null ? List.of(COMMAND) : List.of(COMMAND, INPUT);
  }

  /** To follow "can" or "cannot". */
  public static String describe(String ability) {
    return switch (ability) {
      case COMMAND -> "run commands";
      case INPUT -> "give a command its input";
      default -> "run the " + ability.replace(':', ' ');
    };
  }
}
