package dev.berth.cli.jobs;

import com.fasterxml.jackson.databind.JsonNode;
import dev.berth.cli.terminal.Table;
import dev.berth.cli.terminal.Times;
import dev.berth.schemas.spec.Text;
import java.util.List;

/** How a cron job's last runs ended, newest first. */
record LastRuns(List<JsonNode> runs) {
  static LastRuns of(JsonNode job) {
    return new LastRuns(job.path("lastRuns").valueStream().toList());
  }

  /** Such as "last 8 runs failed"; empty if none has ended. */
  String summary() {
    if (runs.isEmpty()) {
      return "";
    }
    String state = runs.get(0).path("state").asText();
    long alike = runs.stream().takeWhile(run -> run.path("state").asText().equals(state)).count();
    return (alike == 1 ? "last run " : "last " + alike + " runs ") + state;
  }

  Table table() {
    Table table = new Table("RUN", "RESULT", "ENDED", "NOTE");
    for (JsonNode run : runs) {
      table.row(
          run.path("name").asText(),
          run.path("state").asText(),
          Times.clock(run.path("endedMs").asLong()),
          Text.clip(run.path("message").asText(), 100));
    }
    return table;
  }
}
