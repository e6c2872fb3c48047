package dev.berth.embedded;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.metadata.KRaftMetadataCache;

/**
 * Ends the session of a broker that was killed, before that broker starts again.
 *
 * <p>Otherwise it would first take up its old partitions from the stale metadata, begin to finish
 * the transactions that were committing, and then lose the partitions as the old session ran out.
 * Kafka 4.4.0 drops the commit markers of a partition that has no leader (KAFKA-20734), so
 * committed records would be lost. Running the controller alone for a moment avoids that, and also
 * the wait for the session.
 */
final class StaleBrokerSession {
  private static final Duration TIMEOUT = Duration.ofSeconds(60);
  private static final long CHECK_MS = 10;

  private StaleBrokerSession() {}

  static boolean wasKilled(Path logs) {
    return Files.exists(logs.resolve("__cluster_metadata-0").resolve("quorum-state"))
        && !Files.exists(logs.resolve(".kafka_cleanshutdown"));
  }

  static void end(Map<String, String> brokerConfig, String controllerAddress) {
    Map<String, String> config = new HashMap<>(brokerConfig);
    config.put("process.roles", "controller");
    config.put("listeners", "CONTROLLER://" + controllerAddress);
    config.remove("advertised.listeners");
    config.put("broker.heartbeat.interval.ms", "50");
    config.put("broker.session.timeout.ms", "100");
    KafkaNode node = new KafkaNode(config);
    node.start();
    try {
      KRaftMetadataCache metadata = node.controllersMetadata();
      long deadlineNs = System.nanoTime() + TIMEOUT.toNanos();
      while (metadata.currentImage().isEmpty() || metadata.hasAliveBroker(BrokerConfig.NODE_ID)) {
        if (System.nanoTime() > deadlineNs) {
          throw new IllegalStateException("the killed broker's session did not end");
        }
        Time.SYSTEM.sleep(CHECK_MS);
      }
    } finally {
      node.stop();
      node.awaitStop();
    }
  }
}
