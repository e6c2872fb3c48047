package dev.berth.schemas.wire;

import dev.berth.avro.Command;
import java.util.Arrays;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Each kind of command, with the field that carries it and the one shared topic that takes it. */
public enum CommandKind {
  SUBMIT(Command::getSubmit, Topics::submissions),
  UPDATE(Command::getUpdate, Topics::updates),
  CHANGE(Command::getChange, Topics::updates),
  CHANGE_JOBS(Command::getChangeJobs, Topics::updates),
  WHY(Command::getWhy, Topics::updates),
  HEARTBEAT(Command::getHeartbeat, Topics::heartbeats),
  TICK(Command::getTick, Topics::heartbeats),
  CONFIGURE(Command::getConfigure, Topics::admin),
  CHANGE_NODE(Command::getChangeNode, Topics::admin);

  private static final CommandKind[] ALL = values();

  @SuppressWarnings("ImmutableEnumChecker") // Method references hold no state.
  private final Function<Command, @Nullable Object> field;

  @SuppressWarnings("ImmutableEnumChecker")
  private final Function<Topics, Topic<Command>> topic;

  CommandKind(Function<Command, @Nullable Object> field, Function<Topics, Topic<Command>> topic) {
    this.field = field;
    this.topic = topic;
  }

  /** Null unless exactly one kind is set. */
  public static @Nullable CommandKind of(Command command) {
    CommandKind found = null;
    for (CommandKind kind : ALL) {
      if (kind.field.apply(command) != null) {
        if (found != null) {
          return null;
        }
        found = kind;
      }
    }
    return found;
  }

  /** Whether it may come on an application's own topic. */
  public boolean concernsJobs() {
    return this == SUBMIT || this == UPDATE || this == CHANGE || this == CHANGE_JOBS || this == WHY;
  }

  /** Whether it may come on the gateways' topic. */
  public boolean comesFromUsers() {
    return this != HEARTBEAT && this != TICK;
  }

  /** How many kinds are set. */
  public static long count(Command command) {
    return Arrays.stream(ALL).filter(kind -> kind.field.apply(command) != null).count();
  }

  public Topic<Command> topicIn(Topics topics) {
    return topic.apply(topics);
  }
}
