package dev.berth.cli.pool;

import com.fasterxml.jackson.databind.JsonNode;
import dev.berth.avro.Event;
import dev.berth.cli.api.Api;
import dev.berth.cli.api.Request;
import dev.berth.cli.terminal.Times;
import dev.berth.gateway.json.RecordJson;
import dev.berth.schemas.view.EventText;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;

/** A pool's events as they happen. */
public final class EventFeed {
  private EventFeed() {}

  /** Passes on each event after that number once, until {@code isLast} accepts one. */
  public static void follow(Api api, Request stream, long after, Predicate<JsonNode> isLast) {
    AtomicLong seen = new AtomicLong(after);
    api.follow(
        () -> stream.with("after", seen.get()),
        event -> {
          seen.set(event.path("sequence").asLong(seen.get()));
          return isLast.test(event);
        });
  }

  public static String line(JsonNode json) {
    Event event = RecordJson.fromJson(json, Event.class);
    return Times.clock(event.getTimeMs()) + "  " + EventText.of(event);
  }
}
