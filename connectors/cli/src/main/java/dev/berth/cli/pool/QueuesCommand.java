package dev.berth.cli.pool;

import com.fasterxml.jackson.databind.JsonNode;
import dev.berth.cli.api.ClientOptions;
import dev.berth.cli.api.Json;
import dev.berth.cli.terminal.Table;
import dev.berth.schemas.spec.Text;
import java.math.BigDecimal;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "queues",
    description = "List queues, with their use, guarantees, maximums and active users.",
    footer = {"", "Example:", "  berth queues --pool gpu"})
public final class QueuesCommand implements Runnable {
  @Mixin ClientOptions client = new ClientOptions();

  @Override
  public void run() {
    JsonNode queues = client.connect().get(client.request("queues")).path("queues");
    if (client.json()) {
      Json.print(queues);
      return;
    }
    Table table =
        new Table(
            "QUEUE",
            "JOBS",
            "RUNNING",
            "USED",
            "GUARANTEE",
            "MAX",
            "WEIGHT",
            "ORDER",
            "ACTIVE USERS");
    for (JsonNode queue : queues) {
      table.row(
          queue.path("path").asText() + (queue.path("closed").asBoolean() ? " (closed)" : ""),
          queue.path("jobs").asInt(),
          queue.path("runningJobs").asInt(),
          ResourceCells.used(queue.path("used")),
          ResourceCells.limits(queue.path("guarantee")),
          ResourceCells.limits(queue.path("max")),
          BigDecimal.valueOf(queue.path("weight").asDouble()).stripTrailingZeros().toPlainString(),
          queue.path("leaf").asBoolean() ? queue.path("order").asText() : "",
          Text.clip(String.join(",", Json.strings(queue.path("activeUsers"))), 60));
    }
    table.print();
  }
}
