package dev.berth.kafka;

import dev.berth.schemas.SetupException;
import dev.berth.schemas.registry.RegistryClient;
import dev.berth.schemas.wire.Topics;
import java.io.IOException;
import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;
import java.util.function.Supplier;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.DescribeClusterOptions;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.jspecify.annotations.Nullable;

/**
 * How to reach one installation: its Kafka, its registry, its topic prefix, and the user's own
 * settings. It makes clients but holds nothing open, and may be shared by any number of parts.
 *
 * <p>The user's settings win over our tuning, and lose to what correctness needs. As in Kafka
 * Streams, {@code producer.}, {@code consumer.} and {@code admin.} limit a setting to one client.
 */
public final class Connection {
  private static final String BOOTSTRAP = "bootstrap.servers";
  private static final String REGISTRY = "schema.registry.url";
  private static final String PREFIX = "berth.prefix";
  private static final int ANSWER_TIMEOUT_MS = 15_000;

  private final Bootstrap bootstrap;
  private final RegistryWithCopy registry;
  private final Topics topics;
  private final UserSettings settings;

  public Connection(String bootstrap, String registryUrl, String prefix) {
    this(bootstrap, registryUrl, prefix, Map.of());
  }

  public Connection(
      String bootstrap, String registryUrl, String prefix, Map<String, String> settings) {
    this.bootstrap = Bootstrap.parse(bootstrap);
    this.topics = new Topics(prefix);
    this.settings = new UserSettings(settings);
    this.registry = new RegistryWithCopy(new RegistryClient(registryUrl, settings), this);
  }

  /**
   * A connection from a command line. A missing flag is taken from the properties file, as {@code
   * bootstrap.servers}, {@code schema.registry.url} or {@code berth.prefix}.
   */
  public static Connection of(
      @Nullable String bootstrap,
      @Nullable String registryUrl,
      @Nullable String prefix,
      @Nullable Path config) {
    Map<String, String> settings = config == null ? new HashMap<>() : readSettings(config);
    settings.compute(BOOTSTRAP, (key, inFile) -> bootstrap == null ? inFile : bootstrap);
    settings.compute(REGISTRY, (key, inFile) -> registryUrl == null ? inFile : registryUrl);
    settings.compute(PREFIX, (key, inFile) -> prefix == null ? inFile : prefix);
    return of(settings);
  }

  /** A connection from the keys of such a file. */
  public static Connection of(Map<String, String> settings) {
    return new Connection(
        required(settings, BOOTSTRAP, "Kafka's address", "--kafka"),
        required(settings, REGISTRY, "the schema registry's URL", "--registry"),
        settings.getOrDefault(PREFIX, Topics.DEFAULT_PREFIX).strip(),
        settings);
  }

  private static String required(
      Map<String, String> settings, String key, String what, String flag) {
    String value = settings.get(key);
    if (value == null) {
      throw new SetupException("%s is missing; give %s or set %s".formatted(what, flag, key));
    }
    return value;
  }

  /** Reads a properties file in UTF-8. */
  public static Map<String, String> readSettings(Path file) {
    Properties properties = new Properties();
    try (Reader reader = Files.newBufferedReader(file)) {
      properties.load(reader);
    } catch (NoSuchFileException e) {
      throw new SetupException("the settings file " + file + " does not exist", e);
    } catch (IOException | IllegalArgumentException e) {
      throw new SetupException(
          "cannot read " + file + "; expected a readable Java properties file in UTF-8", e);
    }
    Map<String, String> settings = new HashMap<>();
    properties.forEach((key, value) -> settings.put(key.toString(), value.toString()));
    return settings;
  }

  public String bootstrap() {
    return bootstrap.toString();
  }

  public RegistryWithCopy registry() {
    return registry;
  }

  public Topics topics() {
    return topics;
  }

  /**
   * The user's Kafka settings with the broker's address, as Kafka Streams takes them. None of them
   * can void a guarantee.
   */
  public Map<String, Object> kafkaSettings() {
    Map<String, Object> kafka = new HashMap<>(settings.forKafka());
    kafka.put(BOOTSTRAP, bootstrap());
    kafka.put("producer.acks", "all");
    return kafka;
  }

  /** What the user wants of the topics that are created: the {@code topic.*} keys, less that. */
  public Map<String, String> topicSettings() {
    return settings.under("topic.");
  }

  public Admin admin() {
    return admin("admin.");
  }

  /** For a reader, whose credentials may have been given for consumers alone. */
  Admin readersAdmin() {
    return admin("consumer.");
  }

  private Admin admin(String scope) {
    Map<String, Object> config =
        clientSettings(
            scope,
            Map.of(
                "request.timeout.ms",
                ANSWER_TIMEOUT_MS,
                "default.api.timeout.ms",
                2 * ANSWER_TIMEOUT_MS));
    return create(() -> Admin.create(config));
  }

  /** A producer that sends at once and partitions by key as {@code Partitions} does. */
  public KafkaProducer<String, byte[]> producer(Map<String, ?> tuning) {
    Map<String, Object> defaults = new HashMap<>();
    defaults.put("linger.ms", 0);
    defaults.put("max.block.ms", ANSWER_TIMEOUT_MS);
    defaults.putAll(tuning);
    Map<String, Object> config = clientSettings("producer.", defaults);
    config.put("acks", "all");
    config.put("enable.idempotence", true);
    return create(
        () -> new KafkaProducer<>(config, new StringSerializer(), new ByteArraySerializer()));
  }

  /** A consumer of committed records that belongs to no group, and never moves by itself. */
  public KafkaConsumer<String, byte[]> consumer(Map<String, ?> tuning) {
    Map<String, Object> config = clientSettings("consumer.", tuning);
    config.remove("group.id");
    config.remove("group.instance.id");
    config.remove("group.protocol");
    config.put("isolation.level", "read_committed");
    config.put("enable.auto.commit", false);
    config.put("allow.auto.create.topics", false);
    config.put("auto.offset.reset", "none");
    return create(
        () -> new KafkaConsumer<>(config, new StringDeserializer(), new ByteArrayDeserializer()));
  }

  private Map<String, Object> clientSettings(String scope, Map<String, ?> tuning) {
    Map<String, Object> config = new HashMap<>();
    config.put("enable.metrics.push", false);
    config.put("metric.reporters", "");
    config.put("retry.backoff.ms", 20);
    config.putAll(tuning);
    config.putAll(settings.forKafka());
    config.put(BOOTSTRAP, bootstrap());
    config.putAll(settings.under(scope));
    return config;
  }

  private <T> T create(Supplier<T> client) {
    try {
      return client.get();
    } catch (KafkaException e) {
      throw Failures.ofSettings(bootstrap(), e);
    }
  }

  /** Gives the cluster's id, or throws unless Kafka answers and accepts our credentials. */
  public String checkReachable() {
    bootstrap.checkListening();
    Admin admin = admin();
    try {
      DescribeClusterOptions options = new DescribeClusterOptions().timeoutMs(ANSWER_TIMEOUT_MS);
      return Failures.await(this, admin.describeCluster(options).clusterId());
    } finally {
      admin.close(Duration.ZERO);
    }
  }

  /** Fails at once if nothing listens, where Kafka's clients would retry until their timeout. */
  void checkListening() {
    bootstrap.checkListening();
  }

  /** One clear line for a failure of one of this connection's clients. */
  public SetupException explain(Throwable failure) {
    return Failures.explain(bootstrap(), failure);
  }

  /** Leaves out the settings, which may hold passwords. */
  @Override
  public String toString() {
    return "Kafka at %s, registry at %s, prefix %s".formatted(bootstrap, registry, topics.prefix());
  }
}
