package dev.berth.kafka;

import dev.berth.schemas.wire.Topic;
import dev.berth.schemas.wire.Topics;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;

/** The settings that a topic is created with, and those that it cannot do without. */
record TopicPolicy(Topics topics, Topic<?> topic) {
  /** Readers of compacted topics count on tombstones staying at least this long. */
  static final Duration MIN_TOMBSTONE_LIFE = Duration.ofHours(1);

  private static final int MIN_MESSAGE_BYTES = 1_000_000;

  boolean compacted() {
    return topic.equals(topics.placements()) || topic.equals(topics.status());
  }

  Map<String, String> settings() {
    Map<String, String> settings = new HashMap<>();
    settings.put("cleanup.policy", cleanupPolicy());
    settings.put("message.timestamp.type", "LogAppendTime");
    if (compacted() || topic.equals(topics.replies())) {
      // Kafka neither compacts nor deletes the segment that it is writing.
      settings.put("segment.bytes", Integer.toString(16 << 20));
      settings.put("segment.ms", millis(Duration.ofMinutes(10)));
    }
    if (compacted()) {
      settings.put("delete.retention.ms", millis(Duration.ofDays(1)));
    } else {
      settings.put("retention.ms", millis(retention()));
    }
    if (topic.equals(topics.logs())) {
      settings.put("segment.bytes", Integer.toString(64 << 20));
      settings.put("retention.bytes", Integer.toString(1 << 30));
    }
    return settings;
  }

  /** What is wrong with an existing topic, given a way to read its settings. */
  Optional<String> fault(UnaryOperator<String> actual) {
    if (!actual.apply("cleanup.policy").equals(cleanupPolicy())) {
      return mismatch(actual, "cleanup.policy", cleanupPolicy());
    }
    if (topics.inputs().contains(topic)
        && !actual.apply("message.timestamp.type").equals("LogAppendTime")) {
      return mismatch(actual, "message.timestamp.type", "LogAppendTime");
    }
    if (Long.parseLong(actual.apply("max.message.bytes")) < MIN_MESSAGE_BYTES) {
      return mismatch(actual, "max.message.bytes", "at least " + MIN_MESSAGE_BYTES);
    }
    if (compacted()
        && Long.parseLong(actual.apply("delete.retention.ms")) < MIN_TOMBSTONE_LIFE.toMillis()) {
      return mismatch(actual, "delete.retention.ms", "at least " + millis(MIN_TOMBSTONE_LIFE));
    }
    return Optional.empty();
  }

  private Optional<String> mismatch(UnaryOperator<String> actual, String key, String wanted) {
    return Optional.of(
        "topic %s needs %s to be %s, found %s; change it with kafka-configs or use another prefix"
            .formatted(topic, key, wanted, actual.apply(key)));
  }

  private String cleanupPolicy() {
    return compacted() ? "compact" : "delete";
  }

  private Duration retention() {
    if (topic.equals(topics.replies())) {
      return Duration.ofHours(1);
    }
    if (topic.equals(topics.heartbeats())) {
      return Duration.ofDays(1);
    }
    return Duration.ofDays(topic.equals(topics.events()) ? 30 : 7);
  }

  private static String millis(Duration duration) {
    return Long.toString(duration.toMillis());
  }
}
