package dev.berth.streams;

import dev.berth.engine.io.Store;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BiConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.StoreBuilder;
import org.apache.kafka.streams.state.Stores;
import org.jspecify.annotations.Nullable;

/**
 * A partition's two state stores, shared out by key prefix: {@code POOL/} for each engine, and
 * {@code !NAME/} for the partition's own entries, since no pool's name holds that mark.
 *
 * <p>They are RocksDB stores, so the heap holds the state only once and a restart replays only the
 * end of the changelog. They have no cache, because an entry is written at most once in a commit.
 */
final class PartitionStores {
  static final String STATE = "state";
  static final String REQUESTS = "requests";

  private final ProcessorContext<?, ?> context;
  private final KeyValueStore<String, byte[]> state;
  private final KeyValueStore<String, byte[]> requests;
  private final StateChecksums seal = new StateChecksums();
  private final Set<String> pools = new TreeSet<>();
  private final StateChecksums.Reading reading;
  private long writes;

  PartitionStores(ProcessorContext<?, ?> context) {
    this.state = context.getStateStore(STATE);
    this.requests = context.getStateStore(REQUESTS);
    this.context = context;
    try (KeyValueIterator<String, byte[]> entries = state.all()) {
      entries.forEachRemaining(
          entry -> {
            seal.found(entry.key, entry.value);
            poolOf(entry.key).ifPresent(pools::add);
          });
    }
    this.reading = seal.read();
  }

  static StoreBuilder<KeyValueStore<String, byte[]>> builder(String name) {
    return Stores.keyValueStoreBuilder(
        Stores.persistentKeyValueStore(name), Serdes.String(), Serdes.ByteArray());
  }

  /** Empty for an entry of the partition's own. */
  static Optional<String> poolOf(@Nullable String key) {
    int slash = key == null || key.startsWith("!") ? -1 : key.indexOf('/');
    return key == null || slash < 0 ? Optional.empty() : Optional.of(key.substring(0, slash));
  }

  Store stateOf(String pool) {
    return new Section(state, pool + "/", seal::written);
  }

  Store requestsOf(String pool) {
    return new Section(requests, pool + "/", (key, value) -> {});
  }

  Store own(String name) {
    return new Section(state, "!" + name + "/", seal::written);
  }

  /** The pools that had state here at the start. */
  Set<String> pools() {
    return pools;
  }

  /** How the state stood against its seal at the start. */
  StateChecksums.Reading reading() {
    return reading;
  }

  /** Call last in each commit that has written anything. */
  void seal() {
    CommitCount.write(context, seal.save(state::put));
  }

  /** The changelog's last offset that this copy has, or -1. */
  long position(TopicPartition changelog) {
    return Objects.requireNonNullElse(state.committedOffset(changelog), -1L);
  }

  /** Sends some of the state to the changelog unchanged. Returns the next key, if there is one. */
  @Nullable String writeAgain(String from, int maxBytes) {
    List<KeyValue<String, byte[]>> batch = new ArrayList<>();
    String next;
    try (KeyValueIterator<String, byte[]> rest = state.range(from, null)) {
      for (int bytes = 0; bytes < maxBytes && rest.hasNext(); ) {
        KeyValue<String, byte[]> entry = rest.next();
        batch.add(entry);
        bytes += entry.key.length() + entry.value.length;
      }
      next = rest.hasNext() ? rest.peekNextKey() : null;
    }
    state.putAll(batch);
    writes += batch.size();
    return next;
  }

  long writes() {
    return writes;
  }

  private final class Section implements Store {
    private final KeyValueStore<String, byte[]> store;
    private final String prefix;
    private final BiConsumer<String, byte @Nullable []> onWrite;

    Section(
        KeyValueStore<String, byte[]> store,
        String prefix,
        BiConsumer<String, byte @Nullable []> onWrite) {
      this.onWrite = onWrite;
      this.store = store;
      this.prefix = prefix;
    }

    @Override
    public byte @Nullable [] get(String key) {
      return store.get(prefix + key);
    }

    @Override
    public void put(String key, byte[] value) {
      write(prefix + key, value);
    }

    @Override
    public void delete(String key) {
      // The store's own delete would first read the old value.
      write(prefix + key, null);
    }

    private void write(String key, byte @Nullable [] value) {
      writes++;
      store.put(key, value);
      onWrite.accept(key, value);
    }

    @Override
    public void forEach(BiConsumer<String, byte[]> visitor) {
      try (KeyValueIterator<String, byte[]> entries =
          store.prefixScan(prefix, new StringSerializer())) {
        while (entries.hasNext()) {
          KeyValue<String, byte[]> entry = entries.next();
          visitor.accept(entry.key.substring(prefix.length()), entry.value);
        }
      }
    }
  }
}
