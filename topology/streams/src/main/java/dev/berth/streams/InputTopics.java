package dev.berth.streams;

import dev.berth.kafka.ProducerTopics;
import dev.berth.schemas.wire.Topic;
import dev.berth.schemas.wire.Topics;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;

/** Which topics a scheduler reads, and which of them are held up. Any thread may ask. */
final class InputTopics {
  /** A transaction that is open for longer has been forgotten, or its producer has died. */
  private static final long STALL_MS = 5_000;

  private static final long NOTABLE_LAG = 100_000;

  /** Where the committed records of a partition have ended since then, with more behind them. */
  private record Stall(long offset, long sinceMs) {}

  private final List<String> fixed;
  private final InstantSource clock;
  private final Map<Object, Map<String, Long>> lagByConsumer = new ConcurrentHashMap<>();
  private volatile List<String> names;
  private volatile List<String> faults = List.of();
  private volatile Map<TopicPartition, Stall> stalls = Map.of();

  InputTopics(Topics topics, InstantSource clock) {
    this.fixed = topics.inputs().stream().map(Topic::name).toList();
    this.names = fixed;
    this.clock = clock;
  }

  List<String> names() {
    return names;
  }

  void take(ProducerTopics.Found producers) {
    names = Stream.concat(fixed.stream(), producers.names().stream()).toList();
    faults = producers.faults();
  }

  /** Takes the committed records that a consumer has yet to read, by topic. */
  void meterLag(Object consumer, Map<String, Long> lags) {
    lagByConsumer.compute(consumer, (same, before) -> lags.isEmpty() ? null : lags);
  }

  /** Takes the offset of the first open transaction in each partition that has one. */
  void meterOpenTransactions(Map<TopicPartition, Long> offsets) {
    Map<TopicPartition, Stall> now = new HashMap<>();
    offsets.forEach(
        (partition, offset) -> {
          Stall before = stalls.get(partition);
          now.put(
              partition,
              before != null && before.offset() == offset
                  ? before
                  : new Stall(offset, clock.millis()));
        });
    stalls = now;
  }

  private long lag(String topic) {
    return lagByConsumer.values().stream().mapToLong(lags -> lags.getOrDefault(topic, 0L)).sum();
  }

  private long stalledMs(String topic) {
    return stalls.entrySet().stream()
        .filter(stall -> stall.getKey().topic().equals(topic))
        .mapToLong(stall -> clock.millis() - stall.getValue().sinceMs())
        .max()
        .orElse(0);
  }

  List<String> problems() {
    List<String> problems = new ArrayList<>(faults);
    for (String topic : names) {
      if (stalledMs(topic) >= STALL_MS) {
        problems.add(
            "a transaction has been open on %s for %d s, and holds up the commands behind it; commit or abort it"
                .formatted(topic, stalledMs(topic) / 1000));
      }
      if (lag(topic) >= NOTABLE_LAG) {
        problems.add("%d records of %s have yet to be read".formatted(lag(topic), topic));
      }
    }
    return problems;
  }

  void addMetrics(Map<String, Double> metrics) {
    for (String topic : names) {
      String label = "{topic=\"" + topic + "\"}";
      metrics.put("berth_scheduler_input_lag_records" + label, (double) lag(topic));
      metrics.put("berth_scheduler_input_stalled_seconds" + label, stalledMs(topic) / 1e3);
    }
  }
}
