package dev.berth.cli.history;

import com.fasterxml.jackson.databind.JsonNode;
import dev.berth.cli.api.Api;
import dev.berth.cli.api.GatewayRefusal;
import dev.berth.cli.api.Request;
import dev.berth.cli.terminal.Say;
import org.jspecify.annotations.Nullable;

/** Asks a gateway that may first have to read a long event log. */
final class Patient {
  private Patient() {}

  /** Waits for as long as the gateway says that it is getting there. */
  static JsonNode get(Api api, Request request) {
    while (true) {
      try {
        return api.get(request);
      } catch (GatewayRefusal refusal) {
        if (!refusal.code().equals("not-yet")) {
          throw refusal;
        }
        Say.note(refusal.body().path("detail").asText().replace("; ask again", "; waiting"));
      }
    }
  }

  /** The gateway takes no time before 1970, and has no event from then. */
  static Request inWindow(Request request, @Nullable Long sinceMs, @Nullable Long untilMs) {
    return request
        .with("since", sinceMs == null || sinceMs <= 0 ? null : sinceMs)
        .with("until", untilMs == null ? null : Long.valueOf(Math.max(0, untilMs)));
  }
}
