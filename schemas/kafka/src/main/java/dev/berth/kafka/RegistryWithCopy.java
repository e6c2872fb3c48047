package dev.berth.kafka;

import dev.berth.schemas.SetupException;
import dev.berth.schemas.UnreachableException;
import dev.berth.schemas.registry.RegistryClient;
import dev.berth.schemas.wire.SchemaId;
import dev.berth.schemas.wire.SchemaSource;
import dev.berth.schemas.wire.Topic;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The schema registry, with the schedulers' copy of it to fall back on.
 *
 * <p>The copy answers only while the registry is unreachable or slow, so a refusal stays an error.
 * It never says that there is no such schema: what it lacks is left to the registry.
 */
public final class RegistryWithCopy implements SchemaSource {
  private static final Logger LOG = LoggerFactory.getLogger(RegistryWithCopy.class);
  private static final Duration PATIENCE = Duration.ofSeconds(2);
  private static final Duration SAVE_PATIENCE = Duration.ofSeconds(10);

  /** After the registry has failed, the copy is asked first for this long. */
  private static final long AWAY_NS = TimeUnit.SECONDS.toNanos(30);

  /** A copy that lacks an answer is read again, at most this often. */
  private static final long REREAD_NS = TimeUnit.SECONDS.toNanos(5);

  private final RegistryClient client;
  private final Connection connection;
  private volatile SchemasCopy copy = SchemasCopy.EMPTY;
  private volatile @Nullable Long failedAtNs;
  private @Nullable Long readAtNs;

  RegistryWithCopy(RegistryClient client, Connection connection) {
    this.client = client;
    this.connection = connection;
  }

  @Override
  public int register(String subject, String schemaJson) {
    return ask(() -> client.register(subject, schemaJson), known -> known.id(subject, schemaJson));
  }

  @Override
  public Optional<String> schema(SchemaId id, List<String> subjects) {
    return ask(
        () -> client.schema(id, subjects),
        known -> Optional.of(known.schema(id)).filter(Optional::isPresent));
  }

  @Override
  public Map<SchemaId, String> schemas(String subject) {
    return ask(() -> client.schemas(subject), known -> known.versions(subject));
  }

  @Override
  public boolean serves(SchemaId id) {
    return client.serves(id);
  }

  private <T> T ask(Supplier<T> question, Function<SchemasCopy, Optional<T>> ofCopy) {
    Optional<T> copied = isAway() ? ofCopy.apply(copy) : Optional.empty();
    if (copied.isPresent()) {
      return copied.get();
    }
    CompletableFuture<T> answer = Futures.onOwnThread("berth-registry", question);
    if (Futures.awaitEnd(answer, PATIENCE)) {
      try {
        T given = Futures.join(answer);
        failedAtNs = null;
        return given;
      } catch (UnreachableException e) {
        // It is thrown below unless the copy can answer.
      }
    }
    failedAtNs = System.nanoTime();
    return ofCopy
        .apply(copy)
        .or(() -> ofCopy.apply(reread()))
        .orElseGet(() -> Futures.join(answer));
  }

  private boolean isAway() {
    Long sinceNs = failedAtNs;
    return sinceNs != null && System.nanoTime() - sinceNs < AWAY_NS;
  }

  private synchronized SchemasCopy reread() {
    if (readAtNs == null || System.nanoTime() - readAtNs > REREAD_NS) {
      try {
        SchemasCopy found = SchemasCopy.read(connection);
        if (!found.schemas().isEmpty() && !found.equals(copy)) {
          LOG.warn(
              "the schema registry at {} does not answer; using the copy in {} meanwhile",
              client,
              connection.topics().schemasCopy());
          copy = found;
        }
      } catch (SetupException e) {
        LOG.debug("there is no copy of the schemas to use: {}", e.getMessage());
      }
      readAtNs = System.nanoTime();
    }
    return copy;
  }

  /**
   * Brings the copy up to date, as a scheduler does at its start. The copy is optional, so a
   * failure is only logged, and a registry that is slow is left to answer in the background.
   */
  public void saveCopy() {
    CompletableFuture<Boolean> saved = Futures.onOwnThread("berth-registry", this::trySave);
    Futures.awaitEnd(saved, isAway() ? Duration.ZERO : SAVE_PATIENCE);
  }

  private boolean trySave() {
    try {
      // Read first, so that all it holds was registered before the registry is listed.
      SchemasCopy before = SchemasCopy.read(connection);
      Map<SchemasCopy.Key, String> now = new LinkedHashMap<>();
      for (Topic<?> topic : connection.topics().all()) {
        client
            .schemas(topic.subject())
            .forEach((id, json) -> now.put(new SchemasCopy.Key(topic.subject(), id), json));
      }
      // A version that was deleted from its subject keeps its id, and records may still carry it.
      for (SchemasCopy.Key key : before.schemas().keySet()) {
        now.computeIfAbsent(
            key, gone -> client.schema(gone.id(), List.of(gone.subject())).orElse(null));
      }
      before.changeTo(new SchemasCopy(now), connection);
      return true;
    } catch (SetupException e) {
      LOG.warn(
          "the copy of the schemas in {} was not brought up to date: {}",
          connection.topics().schemasCopy(),
          e.getMessage());
      return false;
    }
  }

  /** The registry's URLs, without credentials. */
  @Override
  public String toString() {
    return client.toString();
  }
}
