package dev.berth.streams;

import dev.berth.avro.Command;
import dev.berth.schemas.SetupException;
import dev.berth.schemas.registry.RegistryClient;
import dev.berth.schemas.registry.SchemaId;
import dev.berth.schemas.wire.ValueReader;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Asks the registry about unseen schema ids, on a thread of its own: a stream thread that waited
 * for an answer would outlast its transaction.
 */
final class SchemaLookups implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(SchemaLookups.class);
  private static final long RETRY_MS = 500;

  private final ValueReader<Command> reader;
  private final RegistryClient registry;
  private final ExecutorService thread =
      Executors.newSingleThreadExecutor(Daemons.named("berth-schema-lookups"));

  SchemaLookups(ValueReader<Command> reader, RegistryClient registry) {
    this.reader = reader;
    this.registry = registry;
  }

  /** Done once the registry has given the schema or a 404, however long that takes. */
  Future<?> lookUp(SchemaId id) {
    return thread.submit(
        () -> {
          for (int tries = 0; !answered(id, tries == 0); tries++) {
            Thread.sleep(RETRY_MS);
          }
          return id;
        });
  }

  private boolean answered(SchemaId id, boolean firstTry) {
    try {
      reader.lookUp(id, registry);
      return true;
    } catch (SetupException e) {
      if (firstTry) {
        LOG.warn("Commands with schema {} wait for the registry: {}", id, e.getMessage());
      }
      return false;
    }
  }

  @Override
  public void close() {
    thread.shutdownNow();
  }
}
