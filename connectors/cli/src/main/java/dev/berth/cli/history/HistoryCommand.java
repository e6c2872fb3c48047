package dev.berth.cli.history;

import com.fasterxml.jackson.databind.JsonNode;
import dev.berth.cli.api.Api;
import dev.berth.cli.api.ClientOptions;
import dev.berth.cli.api.Json;
import dev.berth.cli.api.Request;
import dev.berth.cli.jobs.SelectorOptions;
import dev.berth.cli.terminal.Converters;
import dev.berth.cli.terminal.Say;
import dev.berth.cli.terminal.Table;
import dev.berth.cli.terminal.Times;
import dev.berth.schemas.spec.Quantities;
import dev.berth.schemas.spec.Text;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "history",
    description = {
      "List ended jobs, the latest to end first.",
      "They come from the event log, so those that the pool has forgotten are among them."
    },
    footer = {
      "",
      "Example:",
      "  berth history --since 7d --state failed",
      "  berth history --label team=vision --json"
    })
public final class HistoryCommand implements Runnable {
  private static final int ROWS_IN_A_TABLE = 50;

  @Mixin WindowOptions window = new WindowOptions();

  @Mixin SelectorOptions selectors = new SelectorOptions();

  @Option(
      names = "--limit",
      paramLabel = "N",
      converter = Converters.Positive.class,
      description = "At most this many jobs. Default: 50 in a table, and all as JSON.")
  @Nullable Integer limit;

  @Option(
      names = {"-a", "--all"},
      description = "Every job that matches.")
  boolean all;

  @Mixin ClientOptions client = new ClientOptions();

  @Override
  public void run() {
    int most = limit != null ? limit : all || client.json() ? Integer.MAX_VALUE : ROWS_IN_A_TABLE;
    Api api = client.connect();
    Request request =
        selectors.addTo(
            Patient.inWindow(client.request("history"), window.sinceMs, window.untilMs));
    List<JsonNode> jobs = new ArrayList<>();
    Set<String> warnings = new LinkedHashSet<>();
    JsonNode page = Json.object();
    do {
      int size = Math.min(Api.LARGEST_PAGE, most - jobs.size());
      String cursor = page.path("next").asText(null);
      page = Patient.get(api, request.with("limit", size).with("cursor", cursor));
      page.path("jobs").forEach(jobs::add);
      warnings.addAll(Json.strings(page.path("warnings")));
    } while (page.has("next") && jobs.size() < most);
    warnings.forEach(Say::warning);
    if (client.json()) {
      Json.print(jobs);
    } else if (jobs.isEmpty()) {
      Say.result("No ended jobs match.");
    } else {
      print(jobs);
      if (page.has("next")) {
        long more = page.path("total").asLong() - jobs.size();
        Say.note("... and " + more + " more; narrow it with --since, or see them with --all");
      }
    }
  }

  private static void print(List<JsonNode> jobs) {
    Table table =
        new Table(
            "NAME",
            "STATE",
            "USER",
            "QUEUE",
            "ENDED",
            "WAITED",
            "TOOK",
            "CPU-USED",
            "PEAK",
            "COMMAND");
    for (JsonNode job : jobs) {
      int endings = job.path("endings").asInt();
      table.row(
          job.path("name").asText(),
          job.path("state").asText() + (endings > 1 ? " (try " + endings + ")" : ""),
          job.path("user").asText(),
          job.path("queue").asText(),
          Times.clock(job.path("endedMs").asLong()),
          between(job, "submittedMs", job.has("startedMs") ? "startedMs" : "endedMs"),
          between(job, "startedMs", "endedMs"),
          cpu(job),
          memory(job),
          Text.clip(job.path("command").asText(), 60));
    }
    table.print();
  }

  private static String between(JsonNode job, String from, String to) {
    return job.has(from) ? Times.roughly(job.path(to).asLong() - job.path(from).asLong()) : "";
  }

  private static String cpu(JsonNode job) {
    return job.has("cpuSeconds")
        ? seconds(job.path("cpuSeconds")) + "/" + seconds(job.path("cpuSecondsRequested"))
        : "";
  }

  private static String seconds(JsonNode seconds) {
    return Times.roughly(Math.round(seconds.asDouble() * 1000));
  }

  private static String memory(JsonNode job) {
    if (!job.has("peakMemory")) {
      return "";
    }
    String peak = Quantities.brief("memory", job.path("peakMemory").asLong());
    return job.has("memoryRequested")
        ? peak + "/" + Quantities.brief("memory", job.path("memoryRequested").asLong())
        : peak;
  }
}
