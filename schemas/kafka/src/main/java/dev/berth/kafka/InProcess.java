package dev.berth.kafka;

import dev.berth.schemas.SetupException;
import dev.berth.schemas.wire.SchemaId;
import dev.berth.schemas.wire.SchemaSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** What addresses that begin with {@code mock://} stand for. They are for tests of applications. */
public final class InProcess {
  public static final String SCHEME = "mock://";

  private static final Map<String, Function<@Nullable String, Transport>> INSTALLATIONS =
      new ConcurrentHashMap<>();
  private static final SchemaSource REGISTRY = new MemoryRegistry();

  private InProcess() {}

  /**
   * Makes an installation reachable, with a transport for each producer. Returns what undoes it.
   */
  public static Runnable offer(String address, Function<@Nullable String, Transport> transports) {
    INSTALLATIONS.put(address, transports);
    return () -> INSTALLATIONS.remove(address);
  }

  static Optional<Transport> transport(Map<String, String> settings, @Nullable String producer) {
    String address = settings.getOrDefault("bootstrap.servers", "");
    if (!address.startsWith(SCHEME)) {
      return Optional.empty();
    }
    Function<@Nullable String, Transport> transports = INSTALLATIONS.get(address);
    if (transports == null) {
      throw new SetupException(
          "no test is running at " + address + "; use the settings of this test's BerthExtension");
    }
    return Optional.of(transports.apply(producer));
  }

  /** The one registry behind all such addresses. */
  public static SchemaSource registry() {
    return REGISTRY;
  }

  private static final class MemoryRegistry implements SchemaSource {
    private final List<String> schemas = new ArrayList<>();

    @Override
    public synchronized int register(String subject, String schemaJson) {
      if (!schemas.contains(schemaJson)) {
        schemas.add(schemaJson);
      }
      return schemas.indexOf(schemaJson) + 1;
    }

    @Override
    public synchronized Optional<String> schema(SchemaId id, List<String> subjects) {
      return serves(id) ? Optional.of(schemas.get(id.number() - 1)) : Optional.empty();
    }

    /** It keeps no subjects, so readers look each id up. */
    @Override
    public Map<SchemaId, String> schemas(String subject) {
      return Map.of();
    }

    @Override
    public synchronized boolean serves(SchemaId id) {
      return id.number() >= 1 && id.number() <= schemas.size();
    }
  }
}
