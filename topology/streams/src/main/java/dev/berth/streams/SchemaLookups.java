package dev.berth.streams;

import dev.berth.avro.Command;
import dev.berth.schemas.SetupException;
import dev.berth.schemas.host.Daemons;
import dev.berth.schemas.registry.RegistryClient;
import dev.berth.schemas.wire.SchemaId;
import dev.berth.schemas.wire.SchemaSource;
import dev.berth.schemas.wire.ValueReader;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Asks the registry about unseen schema ids, on threads of its own: a stream thread that waited for
 * an answer would outlast its transaction. An id that gets none goes to the back of the queue.
 *
 * <p>An id is given up when the registry has kept refusing it while it served our own schema. If it
 * refuses that too, as when our credentials have expired, the commands are not at fault, and wait.
 */
final class SchemaLookups implements AutoCloseable {
  static final Duration LASTING = Duration.ofSeconds(20);

  private static final Logger LOG = LoggerFactory.getLogger(SchemaLookups.class);
  private static final long RETRY_MS = 500;
  private static final int THREADS = 4;

  private final ValueReader<Command> reader;
  private final SchemaSource registry;
  private final SchemaId ours;
  private final Duration lasting;
  private final Map<SchemaId, Lookup> underWay = new ConcurrentHashMap<>();
  private final ScheduledThreadPoolExecutor threads =
      new ScheduledThreadPoolExecutor(
          THREADS, Daemons.named("berth-schema-lookups"), new ThreadPoolExecutor.DiscardPolicy());

  SchemaLookups(
      ValueReader<Command> reader, SchemaSource registry, SchemaId ours, Duration lasting) {
    this.reader = reader;
    this.registry = registry;
    this.ours = ours;
    this.lasting = lasting;
  }

  /** Done once the id's values read as commands or as malformed, however long that takes. */
  Future<?> lookUp(SchemaId id) {
    Lookup fresh = new Lookup(id);
    Lookup earlier = underWay.putIfAbsent(id, fresh);
    if (earlier != null) {
      return earlier.done;
    }
    threads.execute(fresh);
    return fresh.done;
  }

  @Override
  public void close() {
    threads.shutdownNow();
  }

  private final class Lookup implements Runnable {
    final CompletableFuture<SchemaId> done = new CompletableFuture<>();
    private final SchemaId id;
    private boolean warned;
    private @Nullable Long refusedSinceNs;

    Lookup(SchemaId id) {
      this.id = id;
    }

    @Override
    public void run() {
      if (settle()) {
        underWay.remove(id);
        done.complete(id);
      } else {
        var unused = threads.schedule(this, RETRY_MS, TimeUnit.MILLISECONDS);
      }
    }

    private boolean settle() {
      try {
        reader.lookUp(id, registry);
        return true;
      } catch (RuntimeException e) {
        if (e instanceof SetupException failure && hasLasted(failure)) {
          reader.giveUp(id, "schema %s cannot be had: %s".formatted(id, failure.getMessage()));
          return true;
        }
        if (!warned) {
          LOG.warn("Commands with schema {} wait for the registry: {}", id, e.getMessage());
          warned = true;
        }
        return false;
      }
    }

    private boolean hasLasted(SetupException failure) {
      if (!RegistryClient.isRefusal(failure) || !registry.serves(ours)) {
        refusedSinceNs = null;
        return false;
      }
      if (refusedSinceNs == null) {
        refusedSinceNs = System.nanoTime();
        return false;
      }
      return System.nanoTime() - refusedSinceNs >= lasting.toNanos();
    }
  }
}
