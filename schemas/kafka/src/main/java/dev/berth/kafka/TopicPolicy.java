package dev.berth.kafka;

import dev.berth.schemas.wire.Topic;
import dev.berth.schemas.wire.Topics;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;

/** The settings that a topic is created with, and those that it cannot do without. */
record TopicPolicy(Topics topics, String name) {
  /** Readers of compacted topics count on tombstones staying at least this long. */
  static final Duration MIN_TOMBSTONE_LIFE = Duration.ofHours(1);

  static final int SAFE_REPLICAS = 3;
  static final int SAFE_IN_SYNC = 2;
  static final String MIN_IN_SYNC = "min.insync.replicas";
  static final String UNCLEAN_ELECTION = "unclean.leader.election.enable";

  private static final String TIMESTAMPS = "message.timestamp.type";
  private static final int MIN_MESSAGE_BYTES = 1_000_000;

  TopicPolicy(Topics topics, Topic<?> topic) {
    this(topics, topic.name());
  }

  boolean compacted() {
    return mirrorsState() || topics.changelogs().contains(name) || optional();
  }

  /** Whether Berth can do without the topic. */
  boolean optional() {
    return name.equals(topics.schemasCopy());
  }

  boolean input() {
    return topics.inputs().stream().anyMatch(this::is) || topics.producerOf(name) != null;
  }

  /** Whether its number of partitions says where pools live. */
  boolean holdsPools() {
    return input() || topics.changelogs().contains(name);
  }

  /** What no setting of the user's may change. */
  Map<String, String> needed() {
    Map<String, String> settings = new HashMap<>();
    settings.put("cleanup.policy", compacted() ? "compact" : "delete");
    if (input()) {
      settings.put(TIMESTAMPS, "LogAppendTime");
    } else if (is(topics.outcomes())) {
      // Clients look for an outcome from its job's submission on, so it must not seem older.
      settings.put(TIMESTAMPS, "CreateTime");
    }
    return settings;
  }

  /** What a managed Kafka may forbid, the most important first. */
  Map<String, String> preferred(int minInSync) {
    Map<String, String> settings = new LinkedHashMap<>();
    settings.put(MIN_IN_SYNC, Integer.toString(minInSync));
    settings.put(UNCLEAN_ELECTION, "false");
    settings.put(TIMESTAMPS, "LogAppendTime");
    if (compacted()) {
      settings.put("delete.retention.ms", millis(Duration.ofDays(1)));
    } else {
      settings.put("retention.ms", millis(retention()));
    }
    if (compacted() || is(topics.replies())) {
      // Kafka neither compacts nor deletes the segment that it is writing.
      settings.put("segment.bytes", Integer.toString(16 << 20));
      settings.put("segment.ms", millis(Duration.ofMinutes(10)));
    }
    if (is(topics.logs())) {
      settings.put("segment.bytes", Integer.toString(64 << 20));
      settings.put("retention.bytes", Integer.toString(1 << 30));
    }
    return settings;
  }

  /** What is wrong with an existing topic's settings. One that the broker hides is not judged. */
  Optional<String> fault(Map<String, String> actual) {
    for (Map.Entry<String, String> need : needed().entrySet()) {
      if (!actual.getOrDefault(need.getKey(), need.getValue()).equals(need.getValue())) {
        return mismatch(actual, need.getKey(), need.getValue());
      }
    }
    return atLeast(actual, "max.message.bytes", MIN_MESSAGE_BYTES)
        .or(
            () ->
                atLeast(
                    actual,
                    "delete.retention.ms",
                    mirrorsState() ? MIN_TOMBSTONE_LIFE.toMillis() : 0));
  }

  private Optional<String> atLeast(Map<String, String> actual, String key, long least) {
    String value = actual.get(key);
    return value == null || Long.parseLong(value) >= least
        ? Optional.empty()
        : mismatch(actual, key, "at least " + least);
  }

  private Optional<String> mismatch(Map<String, String> actual, String key, String wanted) {
    return Optional.of(
        "topic %s needs %s to be %s, found %s; change it with kafka-configs or use another prefix"
            .formatted(name, key, wanted, actual.get(key)));
  }

  private boolean mirrorsState() {
    return is(topics.placements()) || is(topics.status());
  }

  private boolean is(Topic<?> topic) {
    return topic.name().equals(name);
  }

  private Duration retention() {
    if (is(topics.replies())) {
      return Duration.ofHours(1);
    }
    if (is(topics.heartbeats())) {
      return Duration.ofDays(1);
    }
    return Duration.ofDays(is(topics.events()) ? 30 : 7);
  }

  private static String millis(Duration duration) {
    return Long.toString(duration.toMillis());
  }
}
