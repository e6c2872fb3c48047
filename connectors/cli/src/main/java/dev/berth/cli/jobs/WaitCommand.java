package dev.berth.cli.jobs;

import dev.berth.cli.api.ClientOptions;
import dev.berth.cli.api.Json;
import dev.berth.cli.api.Timeout;
import dev.berth.cli.terminal.Say;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    name = "wait",
    description = {
      "Wait for a job to end.",
      "Exits 0 if it succeeded, and otherwise 1, with the cause."
    },
    footer = {"", "Example:", "  berth wait sweep --timeout 2h && ./collect.sh"})
public final class WaitCommand implements Runnable {
  @Parameters(paramLabel = "JOB", description = "The job's name.")
  String name = "";

  @Mixin Timeout timeout = new Timeout();
  @Mixin ClientOptions client = new ClientOptions();

  @Override
  public void run() {
    RemoteJob job = RemoteJob.named(client.connect(), client.pool(), name);
    Progress progress = new Progress(job);
    JobSnapshot ended = timeout.await(job.suggest("status"), progress::untilEnded);
    if (client.json()) {
      Json.print(ended.json());
    }
    progress.requireSuccess(ended);
    if (!client.json()) {
      Say.result(ended.outcome());
    }
  }
}
