package dev.berth.streams;

import dev.berth.engine.io.Store;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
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

  /** Sorts after the partition's own keys and before every pool's. */
  private static final String FIRST_POOL_KEY = "#";

  private static final Map<String, String> CHANGELOG =
      Map.of("segment.bytes", String.valueOf(16 << 20), "segment.ms", "600000");

  private final KeyValueStore<String, byte[]> state;
  private final KeyValueStore<String, byte[]> requests;
  private long writes;

  PartitionStores(ProcessorContext<?, ?> context) {
    this.state = context.getStateStore(STATE);
    this.requests = context.getStateStore(REQUESTS);
  }

  static StoreBuilder<KeyValueStore<String, byte[]>> builder(String name) {
    return Stores.keyValueStoreBuilder(
            Stores.persistentKeyValueStore(name), Serdes.String(), Serdes.ByteArray())
        .withLoggingEnabled(CHANGELOG);
  }

  Store stateOf(String pool) {
    return new Section(state, pool + "/");
  }

  Store requestsOf(String pool) {
    return new Section(requests, pool + "/");
  }

  Store own(String name) {
    return new Section(state, "!" + name + "/");
  }

  /** The pools that have state here, found with one seek each. */
  List<String> pools() {
    List<String> pools = new ArrayList<>();
    for (String from = FIRST_POOL_KEY; ; ) {
      try (KeyValueIterator<String, byte[]> rest = state.range(from, null)) {
        if (!rest.hasNext()) {
          return pools;
        }
        String key = rest.peekNextKey();
        String pool = key.substring(0, key.indexOf('/'));
        pools.add(pool);
        from = pool + (char) ('/' + 1);
      }
    }
  }

  long writes() {
    return writes;
  }

  private final class Section implements Store {
    private final KeyValueStore<String, byte[]> store;
    private final String prefix;

    Section(KeyValueStore<String, byte[]> store, String prefix) {
      this.store = store;
      this.prefix = prefix;
    }

    @Override
    public byte @Nullable [] get(String key) {
      return store.get(prefix + key);
    }

    @Override
    public void put(String key, byte[] value) {
      writes++;
      store.put(prefix + key, value);
    }

    @Override
    public void delete(String key) {
      writes++;
      // The store's own delete would first read the old value.
      store.put(prefix + key, null);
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
