package dev.berth.cli.jobs;

import com.fasterxml.jackson.databind.JsonNode;
import dev.berth.cli.api.Timeout;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The flags of commands that can stay to see their effect. */
final class WaitOptions {
  @Option(
      names = "--wait",
      description =
          "Show progress until a batch job has ended, or a service is updated and stays healthy."
              + " Exit 1 if it fails or rolls back.")
  boolean wait;

  @Mixin Timeout timeout = new Timeout();

  boolean isWanted() {
    return wait || timeout.isSet();
  }

  /** Stays until a command has had its effect on a job, if that is wanted. */
  void follow(RemoteJob job, JsonNode reply, boolean rollbackWanted, boolean json) {
    if (isWanted()) {
      timeout.await(
          job.suggest("status"), () -> new Progress(job).settle(reply, rollbackWanted, json));
    }
  }
}
