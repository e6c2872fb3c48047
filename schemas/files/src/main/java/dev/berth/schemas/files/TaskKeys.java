package dev.berth.schemas.files;

import static dev.berth.schemas.files.Form.DURATION;
import static dev.berth.schemas.files.Form.DURATION_OR_NEVER;
import static dev.berth.schemas.files.Form.INTEGER;
import static dev.berth.schemas.files.Form.TEXT;
import static dev.berth.schemas.files.Form.TEXTS;
import static dev.berth.schemas.files.Form.code;
import static dev.berth.schemas.files.Form.mapOf;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.berth.avro.HealthCheck;
import dev.berth.avro.OnDisconnect;
import dev.berth.avro.TaskSpec;
import dev.berth.avro.WarnSpec;
import dev.berth.schemas.spec.Constraint;
import dev.berth.schemas.spec.Specs;
import dev.berth.schemas.spec.Text;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The keys of a job file that say what an instance runs. */
final class TaskKeys {
  private static final String ANY_PORT = "any";
  private static final Map<String, Long> ONE_CPU = Map.of("cpu", 1000L);

  static final Form<List<String>> CONSTRAINTS = TEXTS.readBy(TaskKeys::constraints);

  private static final KeyTable<HealthCheck> HEALTH =
      new KeyTable<>(HealthCheck.newBuilder()::build)
          .key("http", TEXT, HealthCheck::getHttp, HealthCheck::setHttp)
          .key("port", TEXT, HealthCheck::getPort, HealthCheck::setPort)
          .key("command", TEXT, HealthCheck::getCommand, HealthCheck::setCommand)
          .key("every", DURATION, HealthCheck::getEveryMs, HealthCheck::setEveryMs)
          .key("grace", DURATION, HealthCheck::getGraceMs, HealthCheck::setGraceMs);

  /** Text stands for its UTF-8. */
  private static final Form<ByteBuffer> BYTES = Form.of(TaskKeys::readBytes, TaskKeys::printBytes);

  private static final KeyTable<WarnSpec> WARN =
      new KeyTable<>(WarnSpec.newBuilder()::build)
          .key(
              "signal",
              TEXT.readBy(name -> name.text().toUpperCase(Locale.ROOT).replaceFirst("^SIG", "")),
              WarnSpec::getSignal,
              WarnSpec::setSignal)
          .key("before", DURATION, WarnSpec::getBeforeMs, WarnSpec::setBeforeMs);

  /** A role's keys replace the job's, unless their setter merges them. */
  static final KeyTable<TaskSpec> TASK =
      new KeyTable<>(() -> TaskSpec.newBuilder().setResources(new HashMap<>(ONE_CPU)).build())
          .key("command", TaskKeys::readCommand, TaskKeys::printCommand)
          .key("handler", TEXT, TaskSpec::getHandler, TaskSpec::setHandler)
          .key("input", BYTES, TaskSpec::getInput, TaskSpec::setInput)
          .key("image", TEXT, TaskSpec::getImage, TaskSpec::setImage)
          .key("mounts", TEXTS, TaskSpec::getMounts, TaskSpec::setMounts)
          .key(
              "files",
              mapOf(FileKeys.FORM),
              TaskSpec::getFiles,
              (task, files) -> task.getFiles().putAll(files))
          .key("workdir", TEXT, TaskSpec::getWorkdir, TaskSpec::setWorkdir)
          .key("stdout", TEXT, TaskSpec::getStdout, TaskSpec::setStdout)
          .key("stderr", TEXT, TaskSpec::getStderr, TaskSpec::setStderr)
          .key("env", mapOf(TEXT), TaskSpec::getEnv, (task, env) -> task.getEnv().putAll(env))
          .key(
              "secrets",
              mapOf(TEXT),
              TaskSpec::getSecrets,
              (task, secrets) -> task.getSecrets().putAll(secrets))
          .key(
              "resources",
              Amounts.form(ONE_CPU),
              TaskSpec::getResources,
              (task, amounts) -> task.getResources().putAll(amounts))
          .key("constraints", CONSTRAINTS, TaskSpec::getConstraints, TaskSpec::setConstraints)
          .key("maxPer", mapOf(INTEGER), TaskSpec::getMaxPer, TaskSpec::setMaxPer)
          .key("timeLimit", DURATION_OR_NEVER, TaskSpec::getTimeLimitMs, TaskSpec::setTimeLimitMs)
          .key(
              "warn",
              new Form<>(TaskKeys::warn, (warn, withDefaults) -> WARN.print(warn, true)),
              TaskSpec::getWarn,
              TaskSpec::setWarn)
          .key("stopGrace", DURATION, TaskSpec::getStopGraceMs, TaskSpec::setStopGraceMs)
          .key(
              "onDisconnect",
              code(OnDisconnect.class),
              TaskSpec::getOnDisconnect,
              TaskSpec::setOnDisconnect)
          .key("ports", TaskKeys::readPorts, TaskKeys::printPorts)
          .key("health", HEALTH.form(), TaskSpec::getHealth, TaskSpec::setHealth);

  private TaskKeys() {}

  private static void readCommand(TaskSpec task, Value command) {
    task.setCommand(command.isList() ? null : command.text());
    task.setArgv(command.isList() ? command.texts() : List.of());
  }

  private static @Nullable Object printCommand(TaskSpec task, boolean withDefaults) {
    return task.getCommand() != null || task.getArgv().isEmpty()
        ? task.getCommand()
        : List.copyOf(task.getArgv());
  }

  /** Names alone, or each with its number or {@code any}. */
  private static void readPorts(TaskSpec task, Value ports) {
    Map<String, Integer> fixed = new LinkedHashMap<>();
    if (ports.isMapping()) {
      ports
          .members()
          .forEach(
              (name, port) -> {
                if (!port.isNull() && !port.text().equalsIgnoreCase(ANY_PORT)) {
                  if (!port.text().strip().matches("-?\\d+")) {
                    throw port.refusal(
                        "expected `any` or a port's number, found " + Text.quote(port.text()));
                  }
                  fixed.put(name, port.integer());
                }
              });
    }
    task.setPorts(ports.isMapping() ? List.copyOf(ports.members().keySet()) : ports.texts());
    task.setFixedPorts(fixed);
  }

  private static @Nullable Object printPorts(TaskSpec task, boolean withDefaults) {
    if (task.getFixedPorts().isEmpty()) {
      return task.getPorts().isEmpty() ? null : List.copyOf(task.getPorts());
    }
    Map<String, Object> ports = new LinkedHashMap<>();
    task.getPorts().forEach(name -> ports.put(name, ANY_PORT));
    ports.putAll(task.getFixedPorts());
    return ports;
  }

  private static ByteBuffer readBytes(Value input) {
    if (input.isMapping() && input.members().keySet().equals(Set.of("base64"))) {
      return input.require("base64").base64();
    }
    if (input.text().equals(Specs.HIDDEN)) {
      throw input.refusal("Berth left this out when it printed the job; write it back in");
    }
    return ByteBuffer.wrap(input.text().getBytes(UTF_8));
  }

  private static Object printBytes(ByteBuffer input) {
    byte[] bytes = Specs.bytesOf(input);
    String text = new String(bytes, UTF_8);
    return Text.printable(text).equals(text) && Arrays.equals(text.getBytes(UTF_8), bytes)
        ? text
        : Map.of("base64", Base64.getEncoder().encodeToString(bytes));
  }

  /** A duration alone is how long before. */
  private static WarnSpec warn(Value keys) {
    if (keys.isMapping()) {
      return WARN.read(keys);
    }
    return WarnSpec.newBuilder().setBeforeMs(keys.durationMs()).build();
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
}
