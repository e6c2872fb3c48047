package dev.berth.streams;

import dev.berth.kafka.Connection;
import dev.berth.kafka.Futures;
import java.time.Duration;
import java.util.List;
import java.util.Properties;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.streams.errors.LogAndFailProcessingExceptionHandler;

/**
 * How Kafka Streams is set up. The user's settings win over our tuning, and lose to what the
 * guarantees need. Benchmarks give the same settings to the topology that they compare with.
 */
public final class StreamsSettings {
  /** How soon a standby should learn that a scheduler has died. */
  private static final int TAKEOVER_SESSION_MS = 2_000;

  /** With no standby to take over, a short session could only cause needless rebalances. */
  private static final int LONE_SESSION_MS = 10_000;

  private static final String MIN_SESSION = "group.min.session.timeout.ms";
  private static final int DEFAULT_MIN_SESSION_MS = 6_000;

  private StreamsSettings() {}

  /** Asks the broker how short a session it allows, and makes the data directory. */
  public static Properties of(
      Connection connection, SchedulerSettings settings, int partitions, Admin admin) {
    String group = connection.topics().schedulerGroup();
    Properties config = new Properties();
    config.put("num.stream.threads", partitions);
    config.put("num.standby.replicas", settings.standbys());
    config.put("replication.factor", settings.replication() > 0 ? settings.replication() : -1);
    config.put("probing.rebalance.interval.ms", 60_000);
    // This holds only behind a backlog. Otherwise a partition asks for its commits, far sooner.
    config.put("commit.interval.ms", 100);
    config.put("batch.size", 128 << 10);
    config.put("retry.backoff.ms", 20);
    // The next heartbeats are fetched only once the submissions in hand have been read.
    config.put("main.consumer.max.partition.fetch.bytes", 256 << 10);
    // A standby that takes over must first wait out the fetch that it has under way.
    config.put("restore.consumer.fetch.max.wait.ms", 100);
    config.put("enable.metrics.push", false);
    // A broker that is away for long is no reason to give up.
    config.put("task.timeout.ms", Duration.ofDays(365).toMillis());
    // Waiting to merge the topics by time would let a backlog in one hold up the heartbeats.
    config.put("max.task.idle.ms", -1);

    int wantedMs = settings.standbys() > 0 ? TAKEOVER_SESSION_MS : LONE_SESSION_MS;
    int sessionMs = Math.max(wantedMs, minSessionMs(admin));
    config.put("session.timeout.ms", sessionMs);
    // The answer to a group heartbeat is also how a member learns of a rebalance.
    config.put("heartbeat.interval.ms", Math.min(sessionMs / 8, 500));
    // A static member that restarts takes its own place, without waiting for its session to end.
    config.put("group.instance.id", MemberId.in(settings.dataDir(), group));

    config.putAll(connection.kafkaSettings());

    config.put("application.id", group);
    config.put("state.dir", settings.dataDir().toString());
    config.put("processing.guarantee", "exactly_once_v2");
    config.put("enable.transactional.statestores", true);
    config.put("processing.exception.handler", LogAndFailProcessingExceptionHandler.class);
    config.put("main.consumer.auto.offset.reset", "earliest");
    config.put("group.protocol", "classic");
    // The fencer knows a process by its default client id.
    config.remove("client.id");
    return config;
  }

  private static int minSessionMs(Admin admin) {
    try {
      Node broker = Futures.join(admin.describeCluster().nodes()).iterator().next();
      ConfigResource resource = new ConfigResource(ConfigResource.Type.BROKER, broker.idString());
      for (var config : Futures.join(admin.describeConfigs(List.of(resource)).all()).values()) {
        ConfigEntry entry = config.get(MIN_SESSION);
        if (entry != null && entry.value() != null) {
          return Integer.parseInt(entry.value());
        }
      }
    } catch (KafkaException e) {
      // Hosted brokers and ACLs often hide their settings.
    }
    return DEFAULT_MIN_SESSION_MS;
  }
}
