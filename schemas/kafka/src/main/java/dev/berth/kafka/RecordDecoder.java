package dev.berth.kafka;

import dev.berth.schemas.SetupException;
import dev.berth.schemas.host.Daemons;
import dev.berth.schemas.wire.Decoded;
import dev.berth.schemas.wire.SchemaId;
import dev.berth.schemas.wire.SchemaSource;
import dev.berth.schemas.wire.Topic;
import dev.berth.schemas.wire.ValueReader;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.apache.avro.specific.SpecificRecord;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/**
 * Decodes a topic's records, and looks their schemas up on other threads. Any thread may call it.
 * It asks again only when a record is read again, so it needs no closing.
 *
 * <p>While an id cannot be looked up, the versions of the topic's subject are listed, from the
 * registry or its copy. An id that is not among them is a <em>stray</em>: no scheduler writes it,
 * so a reader is up to date without it.
 */
public final class RecordDecoder<T extends SpecificRecord> {
  /** Enough for the copy to stand in for a registry that hangs. */
  private static final long PATIENCE_NS = TimeUnit.SECONDS.toNanos(3);

  private static final long MIN_RETRY_NS = TimeUnit.MILLISECONDS.toNanos(500);
  private static final long MAX_RETRY_NS = TimeUnit.SECONDS.toNanos(5);
  private static final int MAX_SEARCHES = 20_000;
  private static final int THREADS = 4;

  private final Topic<T> topic;
  private final SchemaSource registry;
  private final ValueReader<T> values;
  private final ThreadPoolExecutor lookups =
      new ThreadPoolExecutor(
          THREADS,
          THREADS,
          1,
          TimeUnit.SECONDS,
          new LinkedBlockingQueue<>(),
          Daemons.named("berth-schema-lookups"));

  // Guarded by this.
  private final Map<SchemaId, Search> searches = new HashMap<>();
  private long searchesBegun;
  private @Nullable CompletableFuture<Boolean> listing;
  private long listingEndedNs;
  private @Nullable SetupException listingFailure;

  /** The searches with lower numbers had begun before the last listing that succeeded. */
  private long listedBelow;

  private static final class Search {
    final long number;
    final long beganNs = System.nanoTime();
    long triedNs = beganNs;
    CompletableFuture<?> attempt;

    Search(long number, CompletableFuture<?> attempt) {
      this.number = number;
      this.attempt = attempt;
    }
  }

  public RecordDecoder(Topic<T> topic, SchemaSource registry) {
    this.topic = topic;
    this.registry = registry;
    this.values = new ValueReader<>(topic);
    lookups.allowCoreThreadTimeOut(true);
  }

  /**
   * The record's value, or null if it is malformed or a stray that cannot be read for now.
   *
   * @throws SetupException if neither the registry nor its copy can tell
   */
  public @Nullable T valueOf(ConsumerRecord<String, byte[]> record) {
    Decoded<T> decoded = read(record, true);
    while (decoded instanceof Decoded.Unseen<T> unseen && !isStray(unseen.id())) {
      SetupException trouble = Futures.join(list()) ? null : trouble();
      decoded = read(record, false);
      if (trouble != null && decoded instanceof Decoded.Unseen) {
        throw trouble;
      }
    }
    return decoded instanceof Decoded.Value<T> found ? found.value() : null;
  }

  /**
   * Decodes a record, or sets about finding its schema.
   *
   * @param patient whether to wait a little for an id that is new
   */
  Decoded<T> read(ConsumerRecord<String, byte[]> record, boolean patient) {
    Decoded<T> decoded = decode(record);
    if (decoded instanceof Decoded.Unseen<T> unseen) {
      CompletableFuture<?> attempt;
      long leftNs;
      synchronized (this) {
        Search search = search(unseen.id());
        attempt = search.attempt;
        leftNs = patient ? search.beganNs + PATIENCE_NS - System.nanoTime() : 0;
      }
      Futures.awaitEnd(attempt, Duration.ofNanos(leftNs));
      decoded = decode(record);
      if (decoded instanceof Decoded.Unseen && !isStray(unseen.id())) {
        var unused = list();
      }
    }
    return decoded;
  }

  private Decoded<T> decode(ConsumerRecord<String, byte[]> record) {
    return values.read(record.value(), headerOf(record));
  }

  /** Null for a tombstone, or a value that names no schema. */
  static @Nullable SchemaId schemaIdOf(ConsumerRecord<String, byte[]> record) {
    return ValueReader.schemaIdOf(record.value(), headerOf(record));
  }

  private static byte @Nullable [] headerOf(ConsumerRecord<String, byte[]> record) {
    Header header = record.headers().lastHeader(ValueReader.SCHEMA_ID_HEADER);
    return header == null ? null : header.value();
  }

  private synchronized Search search(SchemaId id) {
    Search search = searches.get(id);
    long nowNs = System.nanoTime();
    if (search == null) {
      if (searches.size() >= MAX_SEARCHES) {
        searches.clear();
        lookups.getQueue().clear();
      }
      search = new Search(searchesBegun++, lookUp(id));
      searches.put(id, search);
    } else if (search.attempt.isDone()
        && nowNs - search.triedNs
            > Math.max(MIN_RETRY_NS, Math.min(MAX_RETRY_NS, (nowNs - search.beganNs) / 10))) {
      search.triedNs = nowNs;
      search.attempt = lookUp(id);
    }
    return search;
  }

  private CompletableFuture<?> lookUp(SchemaId id) {
    return CompletableFuture.runAsync(
        () -> {
          values.lookUp(id, registry);
          synchronized (this) {
            searches.remove(id);
          }
        },
        lookups);
  }

  /** Learns the subject's versions in the background. Completes with whether that succeeded. */
  synchronized CompletableFuture<Boolean> list() {
    if (listing == null
        || (listing.isDone()
            && (listingFailure == null || System.nanoTime() - listingEndedNs > MIN_RETRY_NS))) {
      long begun = searchesBegun;
      listing = Futures.onOwnThread("berth-schema-lookups", () -> tryListing(begun));
    }
    return listing;
  }

  private boolean tryListing(long begun) {
    SetupException failure = null;
    try {
      values.preload(topic, registry);
    } catch (SetupException e) {
      failure = e;
    }
    synchronized (this) {
      listingFailure = failure;
      listingEndedNs = System.nanoTime();
      listedBelow = failure == null ? begun : listedBelow;
    }
    return failure == null;
  }

  synchronized boolean isStray(SchemaId id) {
    Search search = searches.get(id);
    return search != null && search.number < listedBelow && !values.knows(id);
  }

  /** Why strays cannot be told from the schedulers' own records, if the last try failed. */
  synchronized @Nullable SetupException trouble() {
    return listingFailure;
  }

  /** Asks for the record's schema and waits, however long the answer takes. */
  Decoded<T> await(ConsumerRecord<String, byte[]> record) {
    return values.read(record.value(), headerOf(record), registry);
  }
}
