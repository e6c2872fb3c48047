package dev.berth.test;

import dev.berth.embedded.SharedKafka;
import dev.berth.kafka.Connection;
import dev.berth.kafka.TopicSetup;
import dev.berth.streams.Scheduler;
import dev.berth.streams.SchedulerSettings;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;

/** A scheduler on the JVM's embedded broker, under a topic prefix of its own. */
final class BrokerInstallation implements Installation {
  private final Map<String, String> settings =
      Map.of(
          "bootstrap.servers",
          SharedKafka.bootstrap(),
          "schema.registry.url",
          SharedKafka.registry(),
          "berth.prefix",
          SharedKafka.newPrefix());
  private final Connection connection = Connection.of(settings);
  private final Scheduler scheduler;

  BrokerInstallation(Path directory) {
    scheduler = Scheduler.start(connection, new SchedulerSettings(directory, 1, 1, 0));
    scheduler.awaitReady(Duration.ofMinutes(2));
  }

  @Override
  public Map<String, String> settings() {
    return settings;
  }

  @Override
  public void addProducer(String name) {
    try (TopicSetup setup = new TopicSetup(connection)) {
      setup.producers().add(name);
    }
  }

  @Override
  public void close() {
    scheduler.close();
  }
}
