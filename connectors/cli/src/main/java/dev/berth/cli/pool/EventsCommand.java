package dev.berth.cli.pool;

import com.fasterxml.jackson.databind.JsonNode;
import dev.berth.cli.api.Api;
import dev.berth.cli.api.ClientOptions;
import dev.berth.cli.api.Json;
import dev.berth.cli.api.Request;
import dev.berth.cli.terminal.Converters;
import dev.berth.cli.terminal.Say;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "events",
    description = "Print the latest events: submissions, placements, results and rejections.",
    footer = {"", "Example:", "  berth events -f", "  berth events train --limit 500"})
public final class EventsCommand implements Runnable {
  @Parameters(paramLabel = "JOB", arity = "0..1", description = "Only those of this job.")
  @Nullable String job;

  @Option(names = "--node", paramLabel = "NAME", description = "Only those of this node.")
  @Nullable String node;

  @Option(
      names = "--limit",
      paramLabel = "N",
      converter = Converters.Count.class,
      description = "How many past events to print. Default: 100.")
  int limit = 100;

  @Option(
      names = {"-f", "--follow"},
      description = "Go on with new events as they happen.")
  boolean follow;

  @Mixin ClientOptions client = new ClientOptions();

  @Override
  public void run() {
    Api api = client.connect();
    long latest = api.get(client.request()).path("sequence").asLong();
    upTo(api, latest).forEach(this::print);
    if (follow && !System.out.checkError()) {
      EventFeed.follow(
          api,
          filtered(client.request("events", "stream")),
          latest,
          event -> {
            print(event);
            return System.out.checkError();
          });
    }
  }

  private List<JsonNode> upTo(Api api, long latest) {
    List<JsonNode> events = new ArrayList<>();
    long before = latest + 1;
    while (before > 1 && events.size() < limit) {
      int size = Math.min(Api.LARGEST_PAGE, limit - events.size());
      JsonNode page =
          api.get(filtered(client.request("events")).with("before", before).with("limit", size));
      events.addAll(0, page.path("events").valueStream().toList());
      before = page.path("next").asLong(0);
    }
    return events;
  }

  private Request filtered(Request request) {
    return request.with("job", job).with("node", node);
  }

  private void print(JsonNode event) {
    if (client.json()) {
      Json.print(event);
    } else {
      Say.result(EventFeed.line(event));
    }
  }
}
