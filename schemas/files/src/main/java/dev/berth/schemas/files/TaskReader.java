package dev.berth.schemas.files;

import dev.berth.avro.HealthCheck;
import dev.berth.avro.OnDisconnect;
import dev.berth.avro.TaskSpec;
import dev.berth.schemas.spec.Constraint;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** Reads the keys that say what an instance runs. A job has them, and so has each of its roles. */
final class TaskReader {
  static final List<String> KEYS =
      List.of(
          "command",
          "workdir",
          "env",
          "resources",
          "constraints",
          "maxPer",
          "timeLimit",
          "stopGrace",
          "onDisconnect",
          "ports",
          "health");
  private static final List<String> HEALTH_KEYS =
      List.of("http", "port", "command", "every", "grace");
  private static final TaskSpec DEFAULTS =
      TaskSpec.newBuilder().setResources(Map.of("cpu", 1000L)).build();

  private TaskReader() {}

  static TaskSpec read(Value keys) {
    return read(keys, DEFAULTS);
  }

  /** Keys replace what is inherited, except that env and resources are merged into it. */
  static TaskSpec read(Value keys, TaskSpec inherited) {
    TaskSpec task = TaskSpec.newBuilder(inherited).build();
    keys.ifPresent(
        "command",
        command -> {
          task.setCommand(command.isList() ? null : command.text());
          task.setArgv(command.isList() ? command.texts() : List.of());
        });
    keys.ifPresent("workdir", value -> task.setWorkdir(value.text()));
    keys.ifPresent("env", value -> task.getEnv().putAll(each(value, Value::text)));
    keys.ifPresent("resources", value -> task.getResources().putAll(Amounts.from(value)));
    keys.ifPresent("constraints", value -> task.setConstraints(constraints(value)));
    keys.ifPresent("maxPer", value -> task.setMaxPer(each(value, Value::integer)));
    keys.ifPresent("timeLimit", value -> task.setTimeLimitMs(value.durationOrNeverMs()));
    keys.ifPresent("stopGrace", value -> task.setStopGraceMs(value.durationMs()));
    keys.ifPresent("onDisconnect", value -> task.setOnDisconnect(value.code(OnDisconnect.class)));
    keys.ifPresent("ports", value -> task.setPorts(value.texts()));
    keys.ifPresent("health", value -> task.setHealth(health(value)));
    return task;
  }

  static <T> Map<String, T> each(Value mapping, Function<Value, T> reader) {
    Map<String, T> values = new LinkedHashMap<>();
    mapping.members().forEach((key, value) -> values.put(key, reader.apply(value)));
    return values;
  }

  private static List<String> constraints(Value list) {
    List<String> constraints = new ArrayList<>();
    for (Value item : list.items()) {
      String text = item.text();
      if (text.contains("(") && !text.contains(")")) {
        throw item.refusal("a \")\" is missing; between [ and ], put the constraint in quotes");
      }
      constraints.addAll(item.parse(Constraint::split));
    }
    return constraints;
  }

  private static HealthCheck health(Value keys) {
    keys.allowOnly(HEALTH_KEYS);
    HealthCheck health = HealthCheck.newBuilder().build();
    keys.ifPresent("http", value -> health.setHttp(value.text()));
    keys.ifPresent("port", value -> health.setPort(value.text()));
    keys.ifPresent("command", value -> health.setCommand(value.text()));
    keys.ifPresent("every", value -> health.setEveryMs(value.durationMs()));
    keys.ifPresent("grace", value -> health.setGraceMs(value.durationMs()));
    return health;
  }
}
