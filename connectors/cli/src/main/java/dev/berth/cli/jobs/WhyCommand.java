package dev.berth.cli.jobs;

import com.fasterxml.jackson.databind.JsonNode;
import dev.berth.cli.api.ClientOptions;
import dev.berth.cli.api.Json;
import dev.berth.cli.terminal.Say;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "why",
    description = "Say what holds a job back, with figures and its place in line.",
    footer = {"", "Example:", "  berth why train", "  berth why train --node g7"})
public final class WhyCommand implements Runnable {
  @Parameters(paramLabel = "JOB", description = "The job's name.")
  String name = "";

  @Option(names = "--node", paramLabel = "NAME", description = "Ask about this node alone.")
  @Nullable String node;

  @Mixin ClientOptions client = new ClientOptions();

  @Override
  public void run() {
    JsonNode answer = client.connect().get(client.request("jobs", name, "why").with("node", node));
    if (client.json()) {
      Json.print(answer);
    } else {
      print(answer, "");
    }
  }

  static void print(JsonNode explanation, String indent) {
    Say.result(indent + explanation.path("summary").asText());
    Json.strings(explanation.path("details")).forEach(line -> Say.result(indent + "  " + line));
  }
}
