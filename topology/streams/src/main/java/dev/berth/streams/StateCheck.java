package dev.berth.streams;

import dev.berth.kafka.Connection;
import dev.berth.kafka.Futures;
import dev.berth.kafka.TopicSurvey;
import dev.berth.schemas.SetupException;
import dev.berth.schemas.UnreachableException;
import dev.berth.schemas.wire.Partitions;
import dev.berth.schemas.wire.Topics;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;

/**
 * Looks at the state's topic before the topology starts. An empty partition looks like a new one
 * from inside, and would begin its pools afresh and have their nodes stop every task.
 */
record StateCheck(Connection connection, Admin admin, TopicSurvey survey) {
  private static final Duration POLL = Duration.ofMillis(100);
  private static final Duration PATIENCE = Duration.ofSeconds(30);

  static String lost(Topics topics) {
    return ("%s lacks state that was committed to it, so nothing is decided and no task is stopped;"
            + " restore the topics from a backup, or start a new installation under another prefix")
        .formatted(topics.stateChangelog());
  }

  static String cut(Topics topics) {
    return ("%s has lost its end, though this scheduler's copy is whole; nothing is decided and no"
            + " task is stopped; delete that topic, and start this scheduler alone to write it again")
        .formatted(topics.stateChangelog());
  }

  /** Returns the layout to run on, or throws a {@link SetupException}. */
  TopicLayout run() {
    Topics topics = survey.topics();
    // Events first, so that another scheduler's first commit cannot fall between the two.
    long events = total(offsets(topics.events().name(), OffsetSpec.latest()));
    Map<TopicPartition, Long> ends = offsets(topics.stateChangelog(), OffsetSpec.latest());
    // Every partition writes as soon as it runs, so this is rare.
    if (total(ends) > 0 && ends.containsValue(0L)) {
      checkPoolsAreAtHome(ends);
    }
    return TopicLayout.of(
        survey,
        events > 0 && total(ends) == 0,
        total(offsets(topics.placements().name(), OffsetSpec.earliest())));
  }

  private void checkPoolsAreAtHome(Map<TopicPartition, Long> ends) {
    try (Consumer<String, byte[]> consumer = connection.consumer(Map.of("fetch.max.wait.ms", 10))) {
      consumer.assign(ends.keySet());
      consumer.seekToBeginning(ends.keySet());
      long deadlineNs = System.nanoTime() + PATIENCE.toNanos();
      while (ends.entrySet().stream()
          .anyMatch(end -> consumer.position(end.getKey()) < end.getValue())) {
        if (System.nanoTime() - deadlineNs > 0) {
          throw new UnreachableException(
              "cannot read " + survey.topics().stateChangelog() + "; check Kafka", null);
        }
        for (ConsumerRecord<String, byte[]> record : consumer.poll(POLL)) {
          deadlineNs = System.nanoTime() + PATIENCE.toNanos();
          if (PartitionStores.poolOf(record.key())
              .filter(pool -> Partitions.ofPool(pool, ends.size()) != record.partition())
              .isPresent()) {
            throw new SetupException(TopicSurvey.grownState(survey.topics()));
          }
        }
      }
    }
  }

  private Map<TopicPartition, Long> offsets(String topic, OffsetSpec which) {
    Map<TopicPartition, OffsetSpec> asked = new HashMap<>();
    for (int partition = 0; partition < survey.get(topic).partitions(); partition++) {
      asked.put(new TopicPartition(topic, partition), which);
    }
    Map<TopicPartition, Long> offsets = new HashMap<>();
    Futures.join(
            admin.listOffsets(asked, new ListOffsetsOptions(IsolationLevel.READ_COMMITTED)).all())
        .forEach((partition, answer) -> offsets.put(partition, answer.offset()));
    return offsets;
  }

  private static long total(Map<TopicPartition, Long> offsets) {
    return offsets.values().stream().mapToLong(Long::longValue).sum();
  }
}
