package dev.berth.gateway.testing;

import static org.awaitility.Awaitility.await;

import dev.berth.embedded.SharedKafka;
import dev.berth.gateway.Gateway;
import dev.berth.gateway.GatewaySettings;
import dev.berth.kafka.Connection;
import dev.berth.kafka.TopicSetup;
import java.time.Duration;
import org.awaitility.core.ConditionFactory;

/** An installation without a scheduler, whose outputs tests write. Each test has its own pool. */
public final class Staged {
  /** Test classes take turns at the one producer's transaction, and at the gateway's limits. */
  public static final String LOCK = "staged";

  public static final Connection CONNECTION = installation();
  public static final Outputs OUTPUTS = new Outputs(CONNECTION);
  public static final Gateway GATEWAY = Gateway.start(settings());
  public static final Http HTTP = new Http(GATEWAY.url());

  private Staged() {}

  public static Connection installation() {
    Connection connection =
        new Connection(SharedKafka.bootstrap(), SharedKafka.registry(), SharedKafka.newPrefix());
    TopicSetup.create(connection, Outputs.PARTITIONS, 1);
    return connection;
  }

  public static GatewaySettings settings() {
    return GatewaySettings.loopback(CONNECTION, 0);
  }

  /** Publishes what has been written, and returns once the gateway shows it. */
  public static void publish(String pool) {
    long sequence = OUTPUTS.publish(pool);
    soon()
        .until(
            () -> HTTP.get("/v1/pools/" + pool).text().contains("\"sequence\":" + sequence + ","));
  }

  public static ConditionFactory soon() {
    return await()
        .atMost(Http.PATIENCE)
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(20));
  }
}
