package dev.berth.schemas.registry;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.berth.schemas.SetupException;
import dev.berth.schemas.spec.Text;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/**
 * The registry's keys in a settings file, under the names that Confluent's clients use, with or
 * without {@link #PREFIX}. No message made here repeats a secret.
 */
final class RegistrySettings {
  static final String PREFIX = "schema.registry.";

  private static final String USER_INFO = "basic.auth.user.info";
  private static final String BASIC_SOURCE = "basic.auth.credentials.source";
  private static final String TOKEN = "bearer.auth.token";
  private static final String BEARER_SOURCE = "bearer.auth.credentials.source";
  private static final String CLUSTER = "bearer.auth.logical.cluster";
  private static final String IDENTITY_POOL = "bearer.auth.identity.pool.id";
  private static final String CONTEXT_STRATEGY = "context.name.strategy";
  private static final String RETRIES = "max.retries";
  private static final String WAIT = "retries.wait.ms";
  private static final String MAX_WAIT = "retries.max.wait.ms";
  private static final Set<String> AUTH_KEYS =
      Set.of(USER_INFO, BASIC_SOURCE, TOKEN, BEARER_SOURCE, CLUSTER, IDENTITY_POOL);

  /** Without the prefix, and without those left blank. */
  private final Map<String, String> settings = new TreeMap<>();

  RegistrySettings(Map<String, String> given) {
    given.forEach(
        (key, value) -> {
          if (value.isBlank()) {
            return;
          }
          if (key.startsWith(PREFIX)) {
            settings.put(key.substring(PREFIX.length()), value);
          } else if (isKey(key)) {
            settings.putIfAbsent(key, value);
          }
        });
    refuseWhatWouldBeIgnored();
  }

  static boolean isKey(String key) {
    return key.startsWith(PREFIX)
        || isAboutAuth(key)
        || Set.of(RETRIES, WAIT, MAX_WAIT, CONTEXT_STRATEGY).contains(key);
  }

  private static boolean isAboutAuth(String key) {
    return key.startsWith("basic.auth.") || key.startsWith("bearer.auth.");
  }

  private void refuseWhatWouldBeIgnored() {
    expectOneOf(BASIC_SOURCE, List.of("USER_INFO", "URL"));
    expectOneOf(BEARER_SOURCE, List.of("STATIC_TOKEN"));
    for (String key : settings.keySet()) {
      if (isAboutAuth(key) && !AUTH_KEYS.contains(key)) {
        throw new SetupException(
            "the setting %s is not supported; log in to the schema registry with %s or %s"
                .formatted(Text.quote(key), USER_INFO, TOKEN));
      }
    }
    if (get(CONTEXT_STRATEGY)
        .filter(name -> !name.endsWith("NullContextNameStrategy"))
        .isPresent()) {
      throw new SetupException(
          CONTEXT_STRATEGY + " is not supported; end the registry's URL with /contexts/.NAME");
    }
  }

  private void expectOneOf(String key, List<String> supported) {
    if (!get(key).map(supported::contains).orElse(true)) {
      throw new SetupException(
          "%s may only be %s; log in to the schema registry with %s or %s"
              .formatted(key, String.join(" or ", supported), USER_INFO, TOKEN));
    }
  }

  /** The headers that say who is asking, given the {@code user:password} of the URL. */
  Map<String, String> credentials(Optional<String> inUrl) {
    Optional<String> inFile = Optional.ofNullable(settings.get(USER_INFO));
    Optional<String> basic =
        (get(BASIC_SOURCE).orElse("").equals("URL")
                ? inUrl.or(() -> inFile)
                : inFile.or(() -> inUrl))
            .map(pair -> "Basic " + Base64.getEncoder().encodeToString(pair.getBytes(UTF_8)));
    Optional<String> bearer = headerValue(TOKEN).map(token -> "Bearer " + token);
    Map<String, String> headers = new HashMap<>();
    (get(BEARER_SOURCE).isPresent() ? bearer.or(() -> basic) : basic.or(() -> bearer))
        .ifPresent(value -> headers.put("Authorization", value));
    headerValue(CLUSTER).ifPresent(value -> headers.put("target-sr-cluster", value));
    headerValue(IDENTITY_POOL).ifPresent(value -> headers.put("Confluent-Identity-Pool-Id", value));
    return headers;
  }

  private Optional<String> headerValue(String key) {
    if (!get(key).map(value -> value.matches("\\p{Graph}+")).orElse(true)) {
      throw new SetupException(key + " may hold only visible ASCII characters");
    }
    return get(key);
  }

  RetryPolicy backoff() {
    return new RetryPolicy(number(RETRIES, 3), number(WAIT, 1_000), number(MAX_WAIT, 20_000));
  }

  private int number(String key, int usual) {
    String text = get(key).orElse(Integer.toString(usual));
    if (!text.matches("\\d{1,9}")) {
      throw new SetupException(
          "expected %s to be a whole number, found %s".formatted(key, Text.quote(text)));
    }
    return Integer.parseInt(text);
  }

  private Optional<String> get(String key) {
    return Optional.ofNullable(settings.get(key)).map(String::strip);
  }
}
