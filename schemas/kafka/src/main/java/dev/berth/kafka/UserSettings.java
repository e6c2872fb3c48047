package dev.berth.kafka;

import dev.berth.schemas.SetupException;
import dev.berth.schemas.registry.RegistryClient;
import dev.berth.schemas.spec.Spelling;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/** Sorts the keys of a {@code --config} file, and drops those that would void a guarantee. */
final class UserSettings {
  /** Those of every part, since one file may serve them all. */
  private static final List<String> OWN_KEYS =
      List.of(
          "berth.prefix",
          "berth.pool",
          "berth.caller",
          "berth.timeout",
          "berth.producer",
          "berth.node",
          "berth.cpu",
          "berth.memory",
          "berth.labels",
          "berth.grace");

  private static final Pattern CLIENT_SCOPE =
      Pattern.compile("^(producer|((main|restore|global)\\.)?consumer)\\.");

  /** Berth sets each of these itself, or needs Kafka's default. */
  private static final Set<String> FIXED =
      Set.of(
          "acks",
          "enable.idempotence",
          "retries",
          "transactional.id",
          "partitioner.class",
          "partitioner.ignore.keys",
          "isolation.level",
          "enable.auto.commit",
          "auto.offset.reset",
          "allow.auto.create.topics",
          "production.exception.handler",
          "default.production.exception.handler");

  private final Map<String, String> settings;

  UserSettings(Map<String, String> settings) {
    this.settings = Map.copyOf(settings);
    for (String key : settings.keySet()) {
      if (key.startsWith("berth.") && !OWN_KEYS.contains(key)) {
        throw new SetupException("the settings have an " + Spelling.unknownKey(key, OWN_KEYS));
      }
    }
  }

  Map<String, String> forKafka() {
    Map<String, String> kafka = new HashMap<>(settings);
    kafka.keySet().removeIf(key -> RegistryClient.isSetting(key) || OWN_KEYS.contains(key));
    kafka.entrySet().removeIf(each -> voidsAGuarantee(each.getKey(), each.getValue()));
    return kafka;
  }

  /** The keys for Kafka that begin with this prefix, without it. */
  Map<String, String> under(String prefix) {
    Map<String, String> found = new HashMap<>();
    forKafka()
        .forEach(
            (key, value) -> {
              if (key.startsWith(prefix)) {
                found.put(key.substring(prefix.length()), value.strip());
              }
            });
    return found;
  }

  private static boolean voidsAGuarantee(String key, String value) {
    String bare = CLIENT_SCOPE.matcher(key).replaceFirst("");
    // A broker can tell repeats among a producer's last five requests only.
    return FIXED.contains(bare)
        || (bare.equals("max.in.flight.requests.per.connection")
            && !value.strip().matches("[1-5]"));
  }
}
