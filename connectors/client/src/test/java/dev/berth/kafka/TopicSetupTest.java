package dev.berth.kafka;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.berth.schemas.SetupException;
import dev.berth.schemas.wire.Topic;
import dev.berth.schemas.wire.Topics;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.TopicPartitionInfo;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TopicSetupTest {
  private final Connection connection = Fixture.empty();
  private final Topics topics = connection.topics();

  static List<TopicPartitionInfo> partitions(Admin admin, Topic<?> topic) {
    return Futures.join(admin.describeTopics(List.of(topic.name())).allTopicNames())
        .get(topic.name())
        .partitions();
  }

  private void createByHand(Topic<?> topic, int partitions, Map<String, String> changes) {
    Map<String, String> settings = new TopicPolicy(topics, topic).settings();
    settings.putAll(changes);
    try (Admin admin = connection.admin()) {
      NewTopic wanted = new NewTopic(topic.name(), partitions, (short) 1).configs(settings);
      Futures.join(admin.createTopics(List.of(wanted)).all());
      await().ignoreExceptions().until(() -> !partitions(admin, topic).isEmpty());
    }
  }

  @Test
  void missingTopicsTakeTheCountOfExistingOnes() {
    createByHand(topics.updates(), 2, Map.of());

    assertThat(TopicSetup.create(connection, 5, 0)).isEqualTo(2);
    assertThat(TopicSetup.create(connection, 5, 0)).isEqualTo(2);
    assertThat(TopicSetup.check(connection, topics.all()).values()).hasSize(10).containsOnly(2);
    assertThat(connection.registry().schemas(topics.placements().subject())).hasSize(1);
  }

  @Test
  void inputsMustHaveEqualCounts() {
    createByHand(topics.submissions(), 1, Map.of());
    createByHand(topics.admin(), 2, Map.of());

    assertThatThrownBy(() -> TopicSetup.create(connection, 1, 1))
        .isInstanceOf(SetupException.class)
        .hasMessageContainingAll("equal numbers of partitions", ".submissions=1", ".admin=2");
  }

  @ParameterizedTest
  @CsvSource({
    "submissions, cleanup.policy, compact",
    "heartbeats, message.timestamp.type, CreateTime",
    "placements, cleanup.policy, 'compact,delete'",
    "status, delete.retention.ms, 1000",
    "events, max.message.bytes, 65536"
  })
  void aPolicyThatWouldLoseRecordsIsRefused(String suffix, String key, String value) {
    Topic<?> topic =
        topics.all().stream().filter(any -> any.name().endsWith(suffix)).findFirst().orElseThrow();
    createByHand(topic, 1, Map.of(key, value));

    assertThatThrownBy(() -> TopicSetup.check(connection, List.of(topic)))
        .hasMessageContainingAll(topic + " needs " + key, "found " + value);
  }

  @Test
  void checkingCreatesNothingAndNamesWhatIsMissing() {
    assertThatThrownBy(() -> TopicSetup.check(connection, List.of(topics.logs())))
        .hasMessageContaining("has no topic " + topics.logs());
  }

  @Test
  void moreReplicasThanBrokersIsOneClearLine() {
    assertThatThrownBy(() -> TopicSetup.create(connection, 1, 3))
        .isExactlyInstanceOf(SetupException.class)
        .hasMessageContaining("replication factor of 3");
  }
}
