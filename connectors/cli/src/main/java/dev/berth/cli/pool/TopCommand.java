package dev.berth.cli.pool;

import com.fasterxml.jackson.databind.JsonNode;
import dev.berth.cli.api.Api;
import dev.berth.cli.api.ClientOptions;
import dev.berth.cli.api.Json;
import dev.berth.cli.terminal.Converters;
import dev.berth.cli.terminal.Say;
import dev.berth.cli.terminal.Table;
import dev.berth.cli.terminal.Times;
import dev.berth.schemas.spec.Quantities;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "top",
    description = {
      "Show what running tasks use against what they asked for.",
      "It lists jobs and then nodes, the busiest first. The figures are a few seconds old."
    },
    footer = {"", "Example:", "  watch berth top --limit 10"})
public final class TopCommand implements Runnable {
  @Option(
      names = "--limit",
      paramLabel = "N",
      converter = Converters.Positive.class,
      description = "At most this many rows in each list, up to 1,000. Default: 50.")
  int limit = 50;

  @Mixin ClientOptions client = new ClientOptions();

  @Override
  public void run() {
    JsonNode top =
        client
            .connect()
            .get(client.request("top").with("limit", Math.min(limit, Api.LARGEST_PAGE)));
    if (client.json()) {
      Json.print(top);
    } else if (top.path("jobs").isEmpty()) {
      Say.result("Nothing runs in pool " + client.pool() + ".");
    } else {
      print("JOB", top.path("jobs"), top.path("totalJobs").asInt());
      Say.result("");
      print("NODE", top.path("nodes"), top.path("totalNodes").asInt());
    }
  }

  private static void print(String heading, JsonNode rows, int total) {
    Table table =
        new Table(
            heading,
            "TASKS",
            "CPU",
            "CPU ASKED",
            "MEMORY",
            "MEMORY ASKED",
            "TASK'S PEAK",
            "CPU TIME");
    for (JsonNode row : rows) {
      int tasks = row.path("tasks").asInt();
      int measured = row.path("measured").asInt();
      long memoryAsked = row.path("memoryRequested").asLong();
      table.row(
          row.path("name").asText(),
          measured == tasks ? tasks : tasks + " (" + measured + " measured)",
          measured == 0 ? "" : Quantities.brief("cpu", row.path("cpu").asLong()),
          Quantities.brief("cpu", row.path("cpuRequested").asLong()),
          measured == 0 ? "" : Quantities.brief("memory", row.path("memory").asLong()),
          memoryAsked == 0 ? "" : Quantities.brief("memory", memoryAsked),
          measured == 0 ? "" : Quantities.brief("memory", row.path("peakMemory").asLong()),
          measured == 0 ? "" : Times.roughly(Math.round(1000 * row.path("cpuSeconds").asDouble())));
    }
    table.print();
    if (total > rows.size()) {
      Say.note("... and " + (total - rows.size()) + " more; see them with --limit");
    }
  }
}
