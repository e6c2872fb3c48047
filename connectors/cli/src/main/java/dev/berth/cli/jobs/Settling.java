package dev.berth.cli.jobs;

import com.fasterxml.jackson.databind.JsonNode;
import dev.berth.cli.api.Json;
import dev.berth.cli.api.Timeout;
import dev.berth.cli.terminal.Say;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The flags of commands that can stay to see their effect. */
final class Settling {
  @Option(
      names = "--wait",
      description =
          "Show progress until a batch job has ended, or a service is updated and healthy."
              + " Exit 1 if it fails or rolls back.")
  boolean wait;

  @Mixin Timeout timeout = new Timeout();

  boolean isWanted() {
    return wait || timeout.isSet();
  }

  void await(Progress progress, Job job, JsonNode reply, boolean rollbackWanted, boolean json) {
    String outcome =
        timeout.await(job.suggest("status"), () -> progress.untilSettled(reply, rollbackWanted));
    if (json) {
      Json.print(job.status().json());
    } else {
      Say.result(outcome);
    }
  }
}
