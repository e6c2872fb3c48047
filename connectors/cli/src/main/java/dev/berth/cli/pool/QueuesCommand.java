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
    description = "List queues with their use and limits, and each user's use, past and present.",
    footer = {"", "Example:", "  berth queues --pool gpu"})
public final class QueuesCommand implements Runnable {
  private static final int MOST_USERS = 20;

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
    printUsers(queues);
  }

  private static void printUsers(JsonNode queues) {
    if (queues.valueStream().allMatch(queue -> queue.path("users").isEmpty())) {
      return;
    }
    boolean withPast = queues.valueStream().anyMatch(queue -> queue.has("past"));
    Table table = new Table("QUEUE", "USER", "USED", withPast ? "PAST USE" : "");
    for (JsonNode queue : queues) {
      String path = queue.path("path").asText();
      if (queue.has("past")) {
        table.row(
            path,
            "(all)",
            ResourceCells.used(queue.path("used")),
            ResourceCells.past(queue.path("past")));
      }
      queue
          .path("users")
          .valueStream()
          .limit(MOST_USERS)
          .forEach(
              user ->
                  table.row(
                      path,
                      user.path("user").asText(),
                      ResourceCells.used(user.path("used")),
                      ResourceCells.past(user.path("past"))));
      int more = queue.path("totalUsers").asInt() - MOST_USERS;
      if (more > 0) {
        table.row(path, "(%d more)".formatted(more), "", "");
      }
    }
    System.out.println();
    table.print();
  }
}
