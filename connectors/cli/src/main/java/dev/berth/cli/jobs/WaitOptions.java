package dev.berth.cli.jobs;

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
}
