package dev.berth.kafka;

import dev.berth.schemas.SetupException;
import org.slf4j.LoggerFactory;

/** Hears what a {@link TopicReader} or {@link Follower} finds, always on the reading thread. */
@FunctionalInterface
public interface Listener<T> {
  /**
   * Each record once, in the order of its partition, but that one which waits for its schema comes
   * late. Those of one key are always in order.
   */
  void onEntry(Entry<T> entry);

  /** After each poll, with or without records, so that they can be acted on together. */
  default void onPolled() {}

  /** Everything that was committed when reading began, or began again, has been delivered. */
  default void onCaughtUp() {}

  /**
   * Reading begins again from the start, because tombstones may have been missed or the topic was
   * replaced or has grown. Forget what was built from it; {@link #onCaughtUp} will be called once
   * more.
   */
  default void onRestart() {}

  /** Retention dropped the offsets from {@code from} up to {@code to} before they were read. */
  default void onGap(String topic, int partition, long from, long to) {
    LoggerFactory.getLogger(Listener.class)
        .warn("{}-{} dropped offsets {} to {} before they were read", topic, partition, from, to);
  }

  /** A record was skipped. */
  default void onUndecodable(String topic, int partition, long offset, String reason) {
    LoggerFactory.getLogger(Listener.class)
        .warn("skipped {}-{} at offset {}: {}", topic, partition, offset, reason);
  }

  /** The key of a record that was skipped or waits for its schema, so its value is not known. */
  default void onUnknownValue(String key) {}

  /** A follower's trouble is over. */
  default void onRecovered() {}

  /** A follower cannot read for now, and will keep trying. Called once for each kind in a row. */
  default void onTrouble(SetupException trouble) {
    LoggerFactory.getLogger(Listener.class).warn("{}", trouble.getMessage());
  }
}
