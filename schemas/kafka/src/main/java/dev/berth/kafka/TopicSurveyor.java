package dev.berth.kafka;

import dev.berth.schemas.SetupException;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.DescribeClusterOptions;
import org.apache.kafka.clients.admin.DescribeConfigsOptions;
import org.apache.kafka.clients.admin.DescribeTopicsOptions;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;

/** Asks Kafka about topics, and changes nothing. */
public record TopicSurveyor(Connection connection, Admin admin) {
  /** Leaves out the topics that do not exist, and the settings that the ACLs hide. */
  public TopicSurvey survey(List<String> names, Duration timeout) {
    int timeoutMs = (int) timeout.toMillis();
    var brokers = admin.describeCluster(new DescribeClusterOptions().timeoutMs(timeoutMs)).nodes();
    var descriptions =
        admin
            .describeTopics(names, new DescribeTopicsOptions().timeoutMs(timeoutMs))
            .topicNameValues();
    var configs =
        admin
            .describeConfigs(
                names.stream().map(TopicSurveyor::resource).toList(),
                new DescribeConfigsOptions().timeoutMs(timeoutMs))
            .values();
    Map<String, FoundTopic> found = new LinkedHashMap<>();
    for (String name : names) {
      try {
        TopicDescription description =
            Failures.await(connection, Objects.requireNonNull(descriptions.get(name)));
        Optional<Config> config =
            Failures.awaitUnless(
                connection,
                Objects.requireNonNull(configs.get(resource(name))),
                cause -> cause instanceof AuthorizationException);
        found.put(name, describe(description, config));
      } catch (SetupException e) {
        boolean unneeded =
            e.getCause() instanceof AuthorizationException
                && new TopicPolicy(connection.topics(), name).optional();
        if (!unneeded && !(e.getCause() instanceof UnknownTopicOrPartitionException)) {
          throw e;
        }
      }
    }
    return new TopicSurvey(connection.topics(), found, Failures.await(connection, brokers).size());
  }

  static ConfigResource resource(String topic) {
    return new ConfigResource(ConfigResource.Type.TOPIC, topic);
  }

  private static FoundTopic describe(TopicDescription topic, Optional<Config> config) {
    Map<String, String> settings = new HashMap<>();
    boolean bare = config.isPresent();
    for (ConfigEntry entry : config.map(Config::entries).orElse(List.of())) {
      if (entry.value() != null) {
        settings.put(entry.name(), entry.value());
      }
      bare &= entry.source() != ConfigEntry.ConfigSource.DYNAMIC_TOPIC_CONFIG;
    }
    return new FoundTopic(
        topic.name(),
        topic.topicId(),
        topic.partitions().size(),
        topic.partitions().stream().mapToInt(each -> each.replicas().size()).min().orElse(0),
        topic.partitions().stream()
            .mapToInt(
                each -> each.leader() == null || each.leader().isEmpty() ? 0 : each.isr().size())
            .min()
            .orElse(0),
        settings,
        bare);
  }
}
