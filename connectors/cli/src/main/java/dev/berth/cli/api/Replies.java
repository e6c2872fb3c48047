package dev.berth.cli.api;

import com.fasterxml.jackson.databind.JsonNode;
import dev.berth.cli.terminal.Say;

/** Shows the scheduler's answer to a command. */
public final class Replies {
  private Replies() {}

  /** Names the subject first, unless the message does. */
  public static void print(JsonNode reply, String subject, boolean json) {
    String message = reply.path("message").asText();
    if (json) {
      Json.print(reply);
    } else {
      boolean named = (" " + message.replaceAll("[:,;]", " ") + " ").contains(" " + subject + " ");
      Say.result(named ? message : subject + ": " + message);
    }
  }
}
