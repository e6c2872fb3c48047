package dev.berth.gateway.view;

import dev.berth.avro.Event;
import dev.berth.avro.EventBatch;
import dev.berth.schemas.wire.Partitions;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Pages and follows a pool's events. Their numbers and times rise with their offsets, so any event
 * is found by bisecting the topic and no index is kept.
 */
public final class EventLog {
  /** Bounds both the work and the memory of one page. */
  private static final int PAGE_BYTES = 16 << 20;

  private static final int CLOSE_ENOUGH_OFFSETS = 64;

  /** {@code next} is where to go on in the same direction, if there may be more. */
  public record Page(List<Event> events, @Nullable Long next) {}

  /** No event before {@code from} has reached some point, and all from {@code to} on have. */
  private record Bracket(long from, long to) {}

  private final TopicLog<EventBatch> log;

  EventLog(TopicLog<EventBatch> log) {
    this.log = log;
  }

  /** The first events after a sequence number. */
  public Page after(EventQuery query, long after, int limit) throws InterruptedException {
    PartitionLog<EventBatch> partition = partitionOf(query);
    long end = partition.end();
    Predicate<Event> reached = startsAfter(query, after);
    Collector page =
        new Collector(query, limit, reached, event -> event.getSequence() > query.lastSequence());
    partition.scan(
        find(partition, query, end, reached).from(),
        end,
        query.pool()::equals,
        batch -> page.add(batch.value().getEvents(), batch.bytes()));
    return new Page(page.events, page.next);
  }

  /** The last events before a sequence number, oldest first. */
  public Page before(EventQuery query, long before, int limit) throws InterruptedException {
    PartitionLog<EventBatch> partition = partitionOf(query);
    long last = Math.min(before - 1, query.lastSequence());
    Predicate<Event> tooNew = event -> event.getSequence() > last;
    Collector page =
        new Collector(query, limit, tooNew.negate(), event -> event.getTimeMs() < query.sinceMs());
    partition.scanBack(
        partition.beginning(),
        find(partition, query, partition.end(), tooNew).to(),
        query.pool()::equals,
        batch -> page.add(reversed(batch.value().getEvents()), batch.bytes()));
    return new Page(reversed(page.events), page.next);
  }

  /** Begins after a sequence number, or with none at the present. */
  public Feed follow(EventQuery query, @Nullable Long after) throws InterruptedException {
    PartitionLog<EventBatch> partition = partitionOf(query);
    long end = partition.end();
    return after == null
        ? new Feed(partition, query, 0, end)
        : new Feed(
            partition, query, after, find(partition, query, end, startsAfter(query, after)).from());
  }

  /** One reader's place in the events. */
  public static final class Feed {
    private final PartitionLog<EventBatch> partition;
    private final EventQuery query;
    private final long after;
    private long offset;

    private Feed(PartitionLog<EventBatch> partition, EventQuery query, long after, long offset) {
      this.partition = partition;
      this.query = query;
      this.after = after;
      this.offset = offset;
    }

    /** The next events, which are none if none came in time. */
    public List<Event> next(long timeoutMs) throws InterruptedException {
      if (!partition.awaitBeyond(offset, timeoutMs)) {
        return List.of();
      }
      PartitionLog.Slice<EventBatch> slice = partition.read(offset, query.pool()::equals);
      offset = slice.next();
      return slice.entries().stream()
          .flatMap(batch -> batch.value().getEvents().stream())
          .filter(event -> event.getSequence() > after && query.matches(event))
          .toList();
    }
  }

  private PartitionLog<EventBatch> partitionOf(EventQuery query) {
    return log.partition(Partitions.ofPool(query.pool(), log.partitions()));
  }

  private static Predicate<Event> startsAfter(EventQuery query, long after) {
    return event -> event.getSequence() > after && event.getTimeMs() >= query.sinceMs();
  }

  /** Steps back from the end in growing strides, so a recent point is found in memory. */
  private static Bracket find(
      PartitionLog<EventBatch> partition, EventQuery query, long end, Predicate<Event> reached)
      throws InterruptedException {
    long from = partition.beginning();
    long to = end;
    long stride = CLOSE_ENOUGH_OFFSETS;
    while (to - from > CLOSE_ENOUGH_OFFSETS) {
      long probe = Math.max(to - stride, from + (to - from) / 2);
      List<Event> first = new ArrayList<>();
      partition.scan(
          probe, to, query.pool()::equals, batch -> !first.addAll(batch.value().getEvents()));
      if (first.isEmpty() || reached.test(first.get(0))) {
        to = probe;
      } else {
        from = probe;
      }
      stride = Math.min(stride * 4, end);
    }
    return new Bracket(from, to);
  }

  private static List<Event> reversed(List<Event> events) {
    List<Event> reversed = new ArrayList<>(events);
    Collections.reverse(reversed);
    return reversed;
  }

  /** Fills one page, in either direction. */
  private static final class Collector {
    final List<Event> events = new ArrayList<>();
    @Nullable Long next;

    private final EventQuery query;
    private final int limit;
    private final Predicate<Event> begun;
    private final Predicate<Event> finished;
    private @Nullable Long lastSeen;
    private long bytes;

    Collector(EventQuery query, int limit, Predicate<Event> begun, Predicate<Event> finished) {
      this.query = query;
      this.limit = limit;
      this.begun = begun;
      this.finished = finished;
    }

    /** Returns whether it wants more. */
    boolean add(List<Event> batch, int batchBytes) {
      for (Event event : batch) {
        if (finished.test(event)) {
          return false;
        }
        if (begun.test(event)) {
          boolean wanted = query.matches(event);
          if (bytes > PAGE_BYTES || (wanted && events.size() == limit)) {
            next = lastSeen;
            return false;
          }
          if (wanted) {
            events.add(event);
          }
          lastSeen = event.getSequence();
        }
      }
      bytes += lastSeen == null ? 0 : batchBytes;
      return true;
    }
  }
}
