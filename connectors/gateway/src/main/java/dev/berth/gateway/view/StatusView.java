package dev.berth.gateway.view;

import dev.berth.avro.Status;
import dev.berth.kafka.Connection;
import dev.berth.kafka.Entry;
import dev.berth.kafka.Follower;
import dev.berth.kafka.Listener;
import dev.berth.kafka.Reading;
import dev.berth.schemas.wire.Keys;
import java.util.Collection;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import org.jspecify.annotations.Nullable;

/** The status topic, held in memory. It is read from the beginning at each start. */
public final class StatusView implements AutoCloseable {
  private static final String DEFAULT_POOL = "default";

  private final Signal changed = new Signal();
  private final Map<String, PoolView> pools = new ConcurrentSkipListMap<>();
  private final Follower follower;
  private volatile boolean caughtUp;

  /** Returns at once, and reads on a thread of its own. */
  public StatusView(Connection connection) {
    poolOrNew(DEFAULT_POOL);
    follower = Follower.start(connection, Reading.of(connection.topics().status()), new Updater());
  }

  public Collection<PoolView> pools() {
    return pools.values();
  }

  public @Nullable PoolView pool(String name) {
    return pools.get(name);
  }

  public boolean caughtUp() {
    return caughtUp;
  }

  /** Whether Kafka or the registry has stopped answering, so that the view may be stale. */
  public boolean cutOff() {
    return follower.trouble() != null;
  }

  public boolean awaitCaughtUp(long timeoutMs) throws InterruptedException {
    return caughtUp || changed.await(() -> caughtUp, timeoutMs);
  }

  /** Whether the view came to show a pool's events up to this one in time. */
  public boolean awaitSequence(String name, long sequence, long timeoutMs)
      throws InterruptedException {
    return changed.await(
        () -> {
          PoolView pool = pools.get(name);
          return pool != null && pool.sequence() >= sequence;
        },
        timeoutMs);
  }

  private PoolView poolOrNew(String name) {
    return pools.computeIfAbsent(name, absent -> new PoolView(name, changed));
  }

  @Override
  public void close() {
    follower.close();
  }

  private final class Updater implements Listener<Status> {
    private final Compactor compactor = new Compactor();

    @Override
    public void onEntry(Entry<Status> entry) {
      Status status = entry.value();
      if (status != null) {
        compactor.compact(status);
        poolOrNew(status.getPool()).put(status);
        return;
      }
      PoolView pool = pools.get(Keys.pool(entry.key()));
      if (pool != null) {
        pool.remove(entry.key());
      }
    }

    @Override
    public void onPolled() {
      changed.raise();
    }

    @Override
    public void onCaughtUp() {
      caughtUp = true;
      changed.raise();
    }

    @Override
    public void onRestart() {
      caughtUp = false;
      pools.values().forEach(pool -> pool.jobsNewestFirst().forEach(TrackedJob::drop));
      pools.clear();
      poolOrNew(DEFAULT_POOL);
    }
  }
}
