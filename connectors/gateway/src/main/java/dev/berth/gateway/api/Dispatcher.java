package dev.berth.gateway.api;

import dev.berth.avro.Command;
import dev.berth.avro.Reply;
import dev.berth.gateway.http.Caller;
import dev.berth.gateway.http.Problem;
import dev.berth.gateway.view.StatusView;
import dev.berth.kafka.Requester;
import dev.berth.schemas.UnreachableException;
import dev.berth.schemas.spec.Refusal;
import java.time.Duration;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Sends commands to the scheduler, and throws its rejections as problems. */
final class Dispatcher {
  /** Long enough for a standby to take over from a scheduler that was killed. */
  private static final Duration TIMEOUT = Duration.ofSeconds(30);

  private final Requester requester;
  private final StatusView view;

  Dispatcher(Requester requester, StatusView view) {
    this.requester = requester;
    this.view = view;
  }

  /** For a command that changes nothing, and so needs no key. */
  Reply ask(Command command) {
    return accepted(requester.await(command, TIMEOUT));
  }

  /** Returns once the view shows the change, so that the caller's next read does too. */
  Reply change(Command command, Caller caller, @Nullable String givenKey)
      throws InterruptedException {
    String key = givenKey == null ? UUID.randomUUID().toString() : givenKey;
    if (!key.matches("\\p{Graph}{1,100}")) {
      throw Refusal.invalid("expected an Idempotency-Key of 1 to 100 visible ASCII characters");
    }
    command.setRequestId(caller.requestId(key));
    Reply reply;
    try {
      reply = ask(command);
    } catch (UnreachableException e) {
      throw Problem.timeout(e.getMessage(), key);
    }
    if (!view.awaitSequence(command.getPool(), reply.getSequence(), TIMEOUT.toMillis())) {
      throw Problem.timeout(
          "the command was carried out, but this gateway does not show it yet; look again soon",
          key);
    }
    return reply;
  }

  private static Reply accepted(Reply reply) {
    if (reply.getRejection() != null) {
      throw Problem.of(reply.getRejection());
    }
    return reply;
  }
}
