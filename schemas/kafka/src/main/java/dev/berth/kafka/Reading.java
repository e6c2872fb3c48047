package dev.berth.kafka;

import dev.berth.schemas.wire.Partitions;
import dev.berth.schemas.wire.Topic;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.apache.avro.specific.SpecificRecord;

/** What to read of a topic and from where. Unless narrowed, it is everything from the start. */
public record Reading<T extends SpecificRecord>(
    Topic<T> topic,
    IntFunction<List<Integer>> partitionsOfCount,
    Predicate<String> keyFilter,
    Start start,
    Duration tombstoneLife) {

  /** Where each partition is first read. */
  public sealed interface Start {
    /** A partition that is not named is read from its beginning. */
    record Offsets(Map<Integer, Long> byPartition) implements Start {}

    record End() implements Start {}
  }

  public static <T extends SpecificRecord> Reading<T> of(Topic<T> topic) {
    return new Reading<>(
        topic,
        count -> IntStream.range(0, count).boxed().toList(),
        key -> true,
        new Start.Offsets(Map.of()),
        TopicPolicy.MIN_TOMBSTONE_LIFE);
  }

  /** The partitions to read, given how many the topic has. */
  public Reading<T> partitions(IntFunction<List<Integer>> choice) {
    return new Reading<>(topic, choice, keyFilter, start, tombstoneLife);
  }

  /** The partition that holds this pool, and perhaps others. */
  public Reading<T> partitionOfPool(String pool) {
    return partitions(count -> List.of(Partitions.ofPool(pool, count)));
  }

  /** The partition that holds this node's placements, and perhaps others'. */
  public Reading<T> partitionOfNode(String node) {
    return partitions(count -> List.of(Partitions.ofNode(node, count)));
  }

  /** Passes over records with other keys, without decoding them. */
  public Reading<T> keys(Predicate<String> wanted) {
    return new Reading<>(topic, partitionsOfCount, wanted, start, tombstoneLife);
  }

  /** From the end as the reader first finds it, which is settled once it has caught up. */
  public Reading<T> fromEnd() {
    return from(new Start.End());
  }

  /** From the next offset to read in each partition, as {@link TopicReader#positions} gives. */
  public Reading<T> fromOffsets(Map<Integer, Long> byPartition) {
    return from(new Start.Offsets(Map.copyOf(byPartition)));
  }

  private Reading<T> from(Start where) {
    return new Reading<>(topic, partitionsOfCount, keyFilter, where, tombstoneLife);
  }

  /** How far a reader of a compacted topic may fall behind before it has to start again. */
  Reading<T> withTombstoneLife(Duration life) {
    return new Reading<>(topic, partitionsOfCount, keyFilter, start, life);
  }
}
