package dev.berth.schemas.wire;

import dev.berth.avro.Command;
import dev.berth.avro.EventBatch;
import dev.berth.avro.JobOutcome;
import dev.berth.avro.LogChunk;
import dev.berth.avro.Placement;
import dev.berth.avro.Rejection;
import dev.berth.avro.Reply;
import dev.berth.avro.Status;
import dev.berth.schemas.SetupException;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.avro.specific.SpecificRecord;
import org.jspecify.annotations.Nullable;

/** The topics of one installation. {@link Keys} and {@link Partitions} say where records go. */
public record Topics(String prefix) {
  public static final String DEFAULT_PREFIX = "berth";

  private static final Pattern PREFIX = Pattern.compile("[A-Za-z0-9][A-Za-z0-9._-]{0,127}");

  /** With no dot, or another prefix could make its topics look like a producer's. */
  private static final Pattern PRODUCER = Pattern.compile("[A-Za-z0-9_-]{1,100}");

  public Topics {
    if (!PREFIX.matcher(prefix).matches()) {
      throw new SetupException(
          "expected a topic prefix of up to 128 letters, digits, '.', '_' and '-', found \"%.40s\""
              .formatted(prefix));
    }
  }

  public Topic<Command> submissions() {
    return topic("submissions", Command.class);
  }

  public Topic<Command> updates() {
    return topic("updates", Command.class);
  }

  public Topic<Command> heartbeats() {
    return topic("heartbeats", Command.class);
  }

  public Topic<Command> admin() {
    return topic("admin", Command.class);
  }

  /** Takes every command that a gateway sends. Only gateways may write it. */
  public Topic<Command> gateway() {
    return topic("gateway", Command.class);
  }

  /** One application's own topic. */
  public Topic<Command> producer(String name) {
    if (!PRODUCER.matcher(name).matches()) {
      throw new SetupException(
          "expected a producer's name of up to 100 letters, digits, '_' and '-', found \"%.40s\""
              .formatted(name));
    }
    return topic("producer." + name, Command.class);
  }

  /** Matches the name of every application's topic. */
  public String producersRegex() {
    return prefix.replace(".", "\\.") + "\\.producer\\.(" + PRODUCER + ")";
  }

  /** Whose own topic this is, if anyone's. */
  public @Nullable String producerOf(String topic) {
    String start = prefix + ".producer.";
    return topic.startsWith(start) && PRODUCER.matcher(topic.substring(start.length())).matches()
        ? topic.substring(start.length())
        : null;
  }

  public Topic<JobOutcome> outcomes() {
    return topic("outcomes", JobOutcome.class);
  }

  public Topic<Placement> placements() {
    return topic("placements", Placement.class);
  }

  public Topic<Reply> replies() {
    return topic("replies", Reply.class);
  }

  public Topic<Rejection> rejections() {
    return topic("rejections", Rejection.class);
  }

  public Topic<EventBatch> events() {
    return topic("events", EventBatch.class);
  }

  public Topic<Status> status() {
    return topic("status", Status.class);
  }

  public Topic<LogChunk> logs() {
    return topic("logs", LogChunk.class);
  }

  /**
   * The name of the schedulers' copy of the registry's schemas: compacted, with one partition. It
   * holds plain text and is optional, so it is not among {@link #all}.
   */
  public String schemasCopy() {
    return prefix + ".schemas";
  }

  /** The schedulers' consumer group, and how their changelogs and transactional ids begin. */
  public String schedulerGroup() {
    return prefix + ".scheduler";
  }

  /** The name of the topic that holds the pools. */
  public String stateChangelog() {
    return schedulerGroup() + "-state-changelog";
  }

  /** The names of the topics behind the scheduler's stores, which are not among {@link #all}. */
  public List<String> changelogs() {
    return List.of(stateChangelog(), requestsChangelog());
  }

  /** The name of the topic that holds the answers to recent requests. */
  public String requestsChangelog() {
    return schedulerGroup() + "-requests-changelog";
  }

  /** The name of the topic that a restore makes first, and writes to last. */
  public String restoreMark() {
    return prefix + ".restore";
  }

  /**
   * The topics of commands but for applications' own. All must have the same number of partitions.
   */
  public List<Topic<Command>> inputs() {
    return List.of(submissions(), updates(), heartbeats(), admin(), gateway());
  }

  public List<Topic<?>> all() {
    return List.of(
        submissions(),
        updates(),
        heartbeats(),
        admin(),
        gateway(),
        placements(),
        outcomes(),
        replies(),
        rejections(),
        events(),
        status(),
        logs());
  }

  /** The one shared topic that takes this command. Empty unless exactly one of its kinds is set. */
  public Optional<Topic<Command>> topicFor(Command command) {
    return Optional.ofNullable(CommandKind.of(command)).map(kind -> kind.topicIn(this));
  }

  private <T extends SpecificRecord> Topic<T> topic(String suffix, Class<T> type) {
    return new Topic<>(prefix + "." + suffix, type);
  }
}
