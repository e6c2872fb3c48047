package dev.berth.cli.jobs;

import com.fasterxml.jackson.databind.JsonNode;
import dev.berth.cli.api.Json;
import dev.berth.cli.terminal.Say;
import dev.berth.cli.terminal.Table;
import dev.berth.cli.terminal.Times;
import dev.berth.schemas.spec.Quantities;
import dev.berth.schemas.spec.Text;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** What {@code berth status JOB} prints. */
final class JobPage {
  private JobPage() {}

  static void print(JobSnapshot status, List<JsonNode> tasks) {
    JsonNode job = status.json();
    JsonNode spec = job.path("spec");
    LastRuns last = LastRuns.of(job);
    Say.result(status.outcome() + (last.runs().isEmpty() ? "" : "; " + last.summary()));
    Say.result(
        "  %s of %s in queue %s, priority %d, submitted %s"
            .formatted(
                kind(status),
                spec.path("user").asText(),
                spec.path("queue").asText(),
                spec.path("priority").asInt(),
                Times.clock(job.path("submittedMs").asLong())));
    lineIf(
        !spec.path("labels").isEmpty(),
        "labels: "
            + spec.path("labels")
                .propertyStream()
                .map(label -> label.getKey() + "=" + label.getValue().asText())
                .collect(Collectors.joining(", ")));
    lineIf(
        !status.follows().isEmpty(),
        "follows "
            + status.follows().stream()
                .map(name -> name + " (" + spec.path("after").path(name).asText() + ")")
                .collect(Collectors.joining(", ")));
    lineIf(spec.has("expose"), "exposed as " + spec.at("/expose/host").asText());
    if (spec.has("task")) {
      printTask("", spec.path("task"));
    }
    for (JsonNode role : spec.path("roles")) {
      printTask(role.path("name").asText() + ": ", role.path("task"));
    }
    if (status.isCron()) {
      JsonNode next = job.path("nextRunMs");
      String coming = next.isNumber() ? ", the next at " + Times.upcoming(next.asLong()) : "";
      Say.result("  runs so far: " + status.count("runs") + coming);
    } else {
      Say.result("  " + status.counts());
    }
    lineIf(!status.reason().isEmpty(), status.waiting());
    lineIf(!status.failedIds().isEmpty(), "failed instances: " + status.failedIds());
    lineIf(job.has("update"), status.updateProgress());
    lineIf(job.path("held").asBoolean(), "held until `berth release " + status.name() + "`");
    lineIf(
        job.path("fellBack").asBoolean(),
        "the gang timed out and fell back to starting instance by instance");
    lineIf(status.count("preemptions") > 0, "preemptions: " + status.count("preemptions"));
    if (!last.runs().isEmpty()) {
      Say.result("");
      last.table().print();
    }
    if (!tasks.isEmpty()) {
      Say.result("");
      instances(tasks).print();
    }
  }

  private static String kind(JobSnapshot status) {
    if (status.isCron()) {
      return status.follows().isEmpty() ? "cron job" : "step";
    }
    return status.isService() ? "service" : "batch job";
  }

  private static void lineIf(boolean applies, String line) {
    if (applies) {
      Say.result("  " + line);
    }
  }

  private static void printTask(String role, JsonNode task) {
    String command =
        task.has("handler")
            ? "handler " + task.path("handler").asText()
            : task.path("command").asText(String.join(" ", Json.strings(task.path("argv"))));
    Map<String, Long> resources = Json.amounts(task.path("resources"));
    resources.putIfAbsent("cpu", 1000L);
    String image = task.has("image") ? " in " + task.path("image").asText() : "";
    String oneLine =
        Text.clip(
                (command.isEmpty() ? "the default command" : command)
                    .strip()
                    .replaceAll("\\s+", " "),
                100)
            + image;
    Say.result("  " + role + oneLine + "  (" + Quantities.describe(resources) + ")");
  }

  private static Table instances(List<JsonNode> tasks) {
    Table table =
        new Table(
            "INSTANCE",
            "STATE",
            "NODE",
            "HOST",
            "PORTS",
            "GPUS",
            "VERSION",
            "HEALTH",
            "TIME",
            "CPU TIME",
            "PEAK",
            "NOTE");
    for (JsonNode task : tasks) {
      boolean running = task.path("state").asText().equals("running");
      long untilMs = task.path("endedMs").asLong(System.currentTimeMillis());
      table.row(
          task.path("instance").asInt(),
          task.path("state").asText(),
          task.path("node").asText(),
          task.path("address").asText(),
          Json.amounts(task.path("ports")).entrySet().stream()
              .map(port -> port.getKey() + "=" + port.getValue())
              .collect(Collectors.joining(",")),
          String.join(",", Json.strings(task.path("gpuDevices"))),
          task.path("version").asInt(),
          !running ? "" : task.path("healthy").asBoolean() ? "healthy" : "unhealthy",
          task.has("placedMs") ? Times.roughly(untilMs - task.path("placedMs").asLong()) : "",
          task.has("usage")
              ? Times.roughly(Math.round(1000 * task.at("/usage/cpuSeconds").asDouble()))
              : "",
          task.at("/usage/peakMemory").asLong() > 0
              ? Quantities.brief("memory", task.at("/usage/peakMemory").asLong())
              : "",
          Text.clip(task.has("beside") ? beside(task.path("beside")) : ending(task), 100));
    }
    return table;
  }

  private static String beside(JsonNode attempt) {
    String state =
        attempt.path("healthy").asBoolean() ? "still serving" : attempt.path("state").asText();
    return "version %d is %s on %s"
        .formatted(attempt.path("version").asInt(), state, attempt.path("node").asText());
  }

  /** How an instance's last attempt ended; empty if it has not. */
  static String ending(JsonNode task) {
    String message = task.path("message").asText();
    return message.isEmpty()
        ? task.path("stopCause").asText(task.path("outcome").asText())
        : message;
  }
}
