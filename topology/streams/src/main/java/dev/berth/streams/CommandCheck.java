package dev.berth.streams;

import dev.berth.avro.Command;
import dev.berth.avro.Rejection;
import dev.berth.avro.Reply;
import dev.berth.schemas.spec.Limits;
import dev.berth.schemas.spec.Names;
import dev.berth.schemas.spec.Refusal;
import dev.berth.schemas.spec.Text;
import dev.berth.schemas.wire.Topic;
import dev.berth.schemas.wire.Topics;

/** What the topology checks of a command before its engine may see it. */
final class CommandCheck {
  static final String DEFAULT_POOL = "default";

  private static final int MAX_ECHOED_CHARS = 256;

  private CommandCheck() {}

  /** A record that passes is small enough to be stored or forwarded. */
  static void checkSize(InputRecord input) {
    if (input.bytes() > Limits.COMMAND_BYTES) {
      throw Refusal.limit(
          "expected a command of at most 256 KiB, found %d bytes".formatted(input.bytes()));
    }
  }

  static void check(InputRecord input, Command command, Topics topics) {
    checkSize(input);
    Names.check("pool", command.getPool());
    Topic<Command> topic =
        topics
            .topicFor(command)
            .orElseThrow(() -> Refusal.invalid("expected a command of exactly one known kind"));
    if (!topic.name().equals(input.topic())) {
      throw Refusal.invalid("this kind of command belongs on the topic " + topic);
    }
  }

  static boolean isPoolName(String text) {
    try {
      Names.check("pool", text);
      return true;
    } catch (Refusal e) {
      return false;
    }
  }

  /** Stands for a record whose value cannot be read. Its key is all that may name its pool. */
  static Command standIn(InputRecord input) {
    return Command.newBuilder()
        .setPool(isPoolName(input.key()) ? input.key() : DEFAULT_POOL)
        .build();
  }

  /** Cuts what an answer would repeat of a refused command. */
  static void cutEchoes(Command command) {
    command.setPool(Text.clip(command.getPool(), MAX_ECHOED_CHARS));
    command.setRequestId(Text.clip(command.getRequestId(), MAX_ECHOED_CHARS));
  }

  /** Refuses a command that no engine on this partition can answer for. */
  static void refuse(Command command, Refusal refusal, long timeMs, Sinks sinks) {
    Rejection rejection =
        Rejection.newBuilder()
            .setPool(command.getPool())
            .setTimeMs(timeMs)
            .setRequestId(command.getRequestId())
            .setCode(refusal.code())
            .setMessage(refusal.getMessage())
            .build();
    sinks.rejection(rejection);
    if (!command.getRequestId().isEmpty()) {
      sinks.reply(
          Reply.newBuilder()
              .setPool(command.getPool())
              .setRequestId(command.getRequestId())
              .setSequence(0)
              .setRejection(rejection)
              .build());
    }
  }
}
