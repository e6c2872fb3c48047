package dev.berth.kafka;

import dev.berth.schemas.SetupException;
import dev.berth.schemas.wire.Decoded;
import dev.berth.schemas.wire.ValueReader;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.apache.avro.specific.SpecificRecord;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/**
 * Reads a topic's committed records on the caller's thread. {@link Follower} does so on its own.
 *
 * <p>Progress is judged by positions and not by records, since a partition usually ends in a
 * transaction marker. Now and then the reader asks where the topic ends: that shows an outage,
 * about which a consumer says nothing, and tells how recent its knowledge is. If that is older than
 * tombstones are sure to last, a compacted topic is read again from the start.
 */
public final class TopicReader<T extends SpecificRecord> implements AutoCloseable {
  private static final long PROBE_EVERY_MS = 10_000;

  private final Connection connection;
  private final Reading<T> reading;
  private final Listener<T> listener;
  private final ValueReader<T> values;
  private final Cursor cursor;
  private final boolean compacted;

  /** Fetched but not yet delivered, as when the registry is away. */
  private final Deque<ConsumerRecord<String, byte[]>> fetched = new ArrayDeque<>();

  private final Map<Integer, Long> positions = new HashMap<>();
  private boolean started;
  private boolean caughtUp;
  private boolean failing;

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
    this.values = new ValueReader<>(reading.topic());
    this.cursor = new Cursor(connection, reading);
    this.compacted = new TopicPolicy(connection.topics(), reading.topic()).compacted();
  }

  /**
   * Delivers the records that are there, waiting at most this long for some.
   *
   * @throws SetupException if Kafka or the registry fails. Polling again loses nothing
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
    if (reachedGoal()) {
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
    }
  }

  public boolean caughtUp() {
    return caughtUp;
  }

  /** The next offset to deliver in each partition. Within {@code onEntry} it is past that entry. */
  public Map<Integer, Long> positions() {
    return new TreeMap<>(positions);
  }

  private void probeIfDue() {
    long nowMs = System.currentTimeMillis();
    long lifeMs = reading.tombstoneLife().toMillis();
    if (started
        && !failing
        && Math.abs(nowMs - probedAtMs) < Math.min(PROBE_EVERY_MS, lifeMs / 4)) {
      return;
    }
    if (!started) {
      positions.putAll(cursor.start());
      started = true;
      currentAtMs = nowMs;
    }
    Map<Integer, Long> ends = cursor.ends();
    if ((compacted && nowMs - currentAtMs > lifeMs) || (goal == null && startedBeyond(ends))) {
      restart();
    } else if (goal == null) {
      goal = ends;
      goalAtMs = nowMs;
    }
    probedAtMs = nowMs;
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
    return !caughtUp && reachedGoal();
  }

  private void fetch(Duration timeout) {
    try {
      cursor.poll(timeout).forEach(fetched::add);
    } catch (OffsetOutOfRangeException e) {
      Map<Integer, Long> beginnings = cursor.beginnings();
      for (var lost : e.offsetOutOfRangePartitions().entrySet()) {
        int partition = lost.getKey().partition();
        long beginning = beginnings.getOrDefault(partition, 0L);
        if (compacted || lost.getValue() >= beginning) {
          restart();
          return;
        }
        cursor.seek(Map.of(partition, beginning));
        listener.onGap(reading.topic().name(), partition, lost.getValue(), beginning);
      }
    }
  }

  private void restart() {
    long nowMs = System.currentTimeMillis();
    Map<Integer, Long> beginnings = cursor.beginnings();
    goal = cursor.ends();
    goalAtMs = nowMs;
    currentAtMs = nowMs;
    cursor.seek(beginnings);
    positions.putAll(beginnings);
    fetched.clear();
    caughtUp = false;
    listener.onRestart();
  }

  private void deliver() {
    while (!fetched.isEmpty()) {
      ConsumerRecord<String, byte[]> record = fetched.getFirst();
      String key = Objects.requireNonNullElse(record.key(), "");
      boolean wanted = reading.keyFilter().test(key);
      Decoded<T> decoded = wanted && record.value() != null ? decode(record) : null;
      fetched.removeFirst();
      positions.put(record.partition(), record.offset() + 1);
      if (decoded instanceof Decoded.Malformed<T> malformed) {
        listener.onUndecodable(
            record.topic(), record.partition(), record.offset(), malformed.reason());
        listener.onUnknownValue(key);
      } else if (wanted) {
        T value = decoded instanceof Decoded.Value<T> found ? found.value() : null;
        listener.onEntry(
            new Entry<>(key, value, record.partition(), record.offset(), record.timestamp()));
      }
    }
  }

  private Decoded<T> decode(ConsumerRecord<String, byte[]> record) {
    Header header = record.headers().lastHeader(ValueReader.SCHEMA_ID_HEADER);
    return values.read(
        record.value(), header == null ? null : header.value(), connection.registry());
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
