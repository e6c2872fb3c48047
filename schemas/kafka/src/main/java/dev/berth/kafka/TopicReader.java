package dev.berth.kafka;

import dev.berth.schemas.SetupException;
import dev.berth.schemas.wire.Keys;
import dev.berth.schemas.wire.Partitions;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import org.apache.avro.specific.SpecificRecord;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;

/**
 * Reads a topic's committed records on the caller's thread. {@link Follower} does so on its own.
 *
 * <p>Progress is judged by positions and not by records, since a partition usually ends in a
 * transaction marker. Now and then the reader asks where the topic ends: that shows an outage,
 * about which a consumer says nothing, and tells how recent its knowledge is. If that is older than
 * tombstones are sure to last, a compacted topic is read again from the start.
 *
 * <p>It asks at the same time whether the topic is still the same. One that was made again is read
 * from its start, and so is a compacted one that has gained partitions, since its keys have moved.
 * In any other the reader keeps its partitions, and adds those that it would now choose.
 */
public final class TopicReader<T extends SpecificRecord> implements AutoCloseable {
  private static final long PROBE_EVERY_MS = 3_000;

  private final Connection connection;
  private final Reading<T> reading;
  private final Listener<T> listener;
  private final RecordDelivery<T> delivery;
  private final Cursor cursor;
  private final boolean compacted;
  private final boolean isStatus;

  /** Fetched but not yet delivered, as when the registry is away. */
  private final Deque<ConsumerRecord<String, byte[]>> fetched = new ArrayDeque<>();

  private final Map<Integer, Long> positions = new HashMap<>();
  private boolean started;
  private boolean caughtUp;
  private boolean failing;
  private boolean mustRestart;

  /** The end offsets that the reader is heading for, and when they were the end. */
  private @Nullable Map<Integer, Long> goal;

  // Wall-clock times, because the monotonic clock stands still while a machine sleeps.
  private long goalAtMs;
  private long probedAtMs;
  private long currentAtMs;

  /** Connects at the first {@link #poll}. */
  public TopicReader(Connection connection, Reading<T> reading, Listener<T> listener) {
    this.connection = connection;
    this.reading = reading;
    this.listener = listener;
    this.cursor = new Cursor(connection, reading);
    this.compacted = new TopicPolicy(connection.topics(), reading.topic()).compacted();
    this.isStatus = reading.topic().equals(connection.topics().status());
    this.delivery = new RecordDelivery<>(connection, reading, listener, compacted);
  }

  /**
   * Delivers the records that are there, waiting at most this long for some.
   *
   * @throws SetupException if Kafka fails, or a record can be neither read nor held. Polling again
   *     loses nothing
   */
  public void poll(Duration timeout) {
    try {
      probeIfDue();
      if (fetched.isEmpty() && !justCaughtUp()) {
        fetch(timeout);
      }
      deliver();
      positions.putAll(cursor.positions());
      failing = false;
    } catch (KafkaException e) {
      failing = true;
      throw connection.explain(e);
    }
    listener.onPolled();
    boolean first = justCaughtUp();
    if (reachedGoal() && (caughtUp || first)) {
      currentAtMs = goalAtMs;
      goal = null;
    }
    if (first) {
      caughtUp = true;
      listener.onCaughtUp();
    }
  }

  /** Delivers all that was committed when reading began. */
  public void readToEnd() {
    while (!caughtUp) {
      poll(Duration.ofMillis(200));
      SetupException trouble = trouble();
      if (trouble != null) {
        throw trouble;
      }
    }
  }

  /** Why records are held back that are not known to be strays, or null if none is. */
  public @Nullable SetupException trouble() {
    return delivery.trouble();
  }

  public boolean caughtUp() {
    return caughtUp;
  }

  /**
   * The next offset to deliver in each partition. Within {@code onEntry} it is past that entry,
   * unless an earlier record is being held.
   */
  public Map<Integer, Long> positions() {
    Map<Integer, Long> next = new TreeMap<>(positions);
    next.putAll(delivery.lowestHeldOffsets());
    return next;
  }

  private void probeIfDue() {
    long nowMs = System.currentTimeMillis();
    long lifeMs = reading.tombstoneLife().toMillis();
    if (started
        && !failing
        && !mustRestart
        && Math.abs(nowMs - probedAtMs) < Math.min(PROBE_EVERY_MS, lifeMs / 4)) {
      return;
    }
    if (started) {
      followTopic();
    } else {
      positions.putAll(cursor.start());
      started = true;
      currentAtMs = nowMs;
      if (compacted) {
        delivery.prepare();
      }
    }
    Map<Integer, Long> ends = cursor.ends();
    if ((compacted && nowMs - currentAtMs > lifeMs) || (goal == null && startedBeyond(ends))) {
      restart(cursor.shape());
    } else if (goal == null) {
      goal = ends;
      goalAtMs = nowMs;
    }
    probedAtMs = nowMs;
  }

  /** Deals with a topic that was made again or has grown. Returns whether reading began again. */
  private boolean followTopic() {
    TopicShape now = cursor.askShape();
    boolean grown = now.partitions() > cursor.shape().partitions();
    if (mustRestart || !now.id().equals(cursor.shape().id()) || (grown && compacted)) {
      restart(now);
      return true;
    }
    if (grown) {
      positions.putAll(cursor.widen(now));
    }
    return false;
  }

  /** Given offsets beyond the end were taken from a topic that has since been replaced. */
  private boolean startedBeyond(Map<Integer, Long> ends) {
    return !caughtUp
        && ends.entrySet().stream()
            .anyMatch(end -> positions.getOrDefault(end.getKey(), 0L) > end.getValue());
  }

  private boolean reachedGoal() {
    return goal != null
        && goal.entrySet().stream()
            .allMatch(end -> positions.getOrDefault(end.getKey(), 0L) >= end.getValue());
  }

  private boolean justCaughtUp() {
    return !caughtUp && reachedGoal() && delivery.isUpToDate();
  }

  private void fetch(Duration timeout) {
    try {
      cursor.poll(timeout).forEach(fetched::add);
    } catch (OffsetOutOfRangeException e) {
      if (followTopic()) {
        return;
      }
      Map<Integer, Long> beginnings = cursor.beginnings();
      for (var lost : e.offsetOutOfRangePartitions().entrySet()) {
        int partition = lost.getKey().partition();
        long beginning = beginnings.getOrDefault(partition, 0L);
        if (compacted || lost.getValue() >= beginning) {
          restart(cursor.shape());
          return;
        }
        cursor.seek(Map.of(partition, beginning));
        listener.onGap(reading.topic().name(), partition, lost.getValue(), beginning);
      }
    }
  }

  private void restart(TopicShape shape) {
    // Kafka may fail halfway, and then nothing is read before this has been done again.
    mustRestart = true;
    long nowMs = System.currentTimeMillis();
    cursor.take(shape);
    Map<Integer, Long> beginnings = cursor.beginnings();
    goal = cursor.ends();
    goalAtMs = nowMs;
    currentAtMs = nowMs;
    cursor.seek(beginnings);
    positions.clear();
    positions.putAll(beginnings);
    fetched.clear();
    delivery.clear();
    caughtUp = false;
    mustRestart = false;
    listener.onRestart();
  }

  private void deliver() {
    while (!fetched.isEmpty()) {
      ConsumerRecord<String, byte[]> record = fetched.getFirst();
      Runnable telling = isWanted(record) ? delivery.accept(record) : () -> {};
      fetched.removeFirst();
      positions.put(record.partition(), record.offset() + 1);
      telling.run();
    }
    delivery.release();
  }

  /**
   * Once the status topic has grown, a pool's records are also in the partitions that it had
   * before, for readers that began then. Two partitions have no order, so only one may count.
   */
  private boolean isWanted(ConsumerRecord<String, byte[]> record) {
    String key = HeldRecords.keyOf(record);
    boolean leftBehind =
        isStatus
            && key.contains("/")
            && record.partition() != Partitions.ofPool(Keys.pool(key), cursor.shape().partitions());
    return !leftBehind && reading.keyFilter().test(key);
  }

  /** Makes a poll that is blocked on Kafka throw. Only this may be called from another thread. */
  public void wakeUp() {
    cursor.wakeUp();
  }

  @Override
  public void close() {
    cursor.close();
  }
}
