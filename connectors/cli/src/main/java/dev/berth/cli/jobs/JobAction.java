package dev.berth.cli.jobs;

import com.fasterxml.jackson.databind.JsonNode;
import dev.berth.cli.api.Api;
import dev.berth.cli.api.ClientOptions;
import dev.berth.cli.api.Replies;
import dev.berth.cli.api.Request;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** A command that sends one action for one job and prints the answer. */
abstract class JobAction implements Runnable {
  @Parameters(index = "0", paramLabel = "JOB", description = "The job's name.")
  String name = "";

  @Option(names = "--force", description = "Act on another user's job.")
  boolean force;

  @Mixin ClientOptions client = new ClientOptions();

  private final String action;

  JobAction(String action) {
    this.action = action;
  }

  Request withArguments(Request request) {
    return request;
  }

  @Nullable JsonNode body() {
    return null;
  }

  void afterwards(RemoteJob job, JsonNode reply) {}

  @Override
  public final void run() {
    Api api = client.connect();
    JsonNode reply =
        api.write(
            "POST",
            withArguments(client.request("jobs", name, action)).with("force", force),
            body(),
            Api.newRequestId());
    Replies.print(reply, name, client.json());
    afterwards(RemoteJob.in(api, reply), reply);
  }

  /** An action whose effect takes time, and which so has {@code --wait}. */
  abstract static class Gradual extends JobAction {
    @Mixin WaitOptions settling = new WaitOptions();

    private final boolean rollbackWanted;

    Gradual(String action) {
      super(action);
      rollbackWanted = action.equals("rollback");
    }

    @Override
    void afterwards(RemoteJob job, JsonNode reply) {
      settling.follow(job, reply, rollbackWanted, client.json());
    }
  }
}
