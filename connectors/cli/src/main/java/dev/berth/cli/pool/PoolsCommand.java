package dev.berth.cli.pool;

import com.fasterxml.jackson.databind.JsonNode;
import dev.berth.cli.api.ClientOptions;
import dev.berth.cli.api.Json;
import dev.berth.cli.api.Request;
import dev.berth.cli.terminal.Table;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "pools",
    description = "List pools, with their use and capacity.",
    footer = {"", "Example:", "  berth pools"})
public final class PoolsCommand implements Runnable {
  @Mixin ClientOptions client = new ClientOptions();

  @Override
  public void run() {
    JsonNode pools = client.connect().get(new Request("/v1/pools")).path("pools");
    if (client.json()) {
      Json.print(pools);
      return;
    }
    Table table = new Table("POOL", "NODES", "LIVE JOBS", "CPU", "MEMORY", "GPU");
    for (JsonNode pool : pools) {
      JsonNode summary = pool.path("summary");
      table.row(
          pool.path("name").asText(),
          summary.path("nodes").asInt(),
          summary.path("liveJobs").asInt(),
          ResourceCells.use(summary, "cpu"),
          ResourceCells.use(summary, "memory"),
          ResourceCells.use(summary, "gpu"));
    }
    table.print();
  }
}
