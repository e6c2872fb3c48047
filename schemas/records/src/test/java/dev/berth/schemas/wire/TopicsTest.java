package dev.berth.schemas.wire;

import static dev.berth.schemas.wire.Samples.TOPICS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.berth.avro.Command;
import dev.berth.avro.Tick;
import dev.berth.schemas.SetupException;
import java.util.HashMap;
import java.util.Map;
import org.apache.avro.Schema;
import org.apache.avro.specific.SpecificData;
import org.junit.jupiter.api.Test;

class TopicsTest {
  @Test
  void everyKindOfCommandHasItsTopic() {
    Map<String, String> topics = new HashMap<>();
    for (Schema.Field field : Command.getClassSchema().getFields()) {
      if (field.schema().isUnion()) {
        Command command = Command.newBuilder().build();
        Schema kind = field.schema().getTypes().get(1);
        command.put(field.pos(), SpecificData.get().newRecord(null, kind));
        topics.put(field.name(), TOPICS.topicFor(command).orElseThrow().name());
      }
    }

    assertThat(topics)
        .isEqualTo(
            Map.of(
                "submit",
                "berth.submissions",
                "update",
                "berth.updates",
                "change",
                "berth.updates",
                "changeJobs",
                "berth.updates",
                "why",
                "berth.updates",
                "heartbeat",
                "berth.heartbeats",
                "tick",
                "berth.heartbeats",
                "configure",
                "berth.admin",
                "changeNode",
                "berth.admin"));
  }

  @Test
  void aCommandOfNoKindOrOfTwoHasNoTopic() {
    Command both = Samples.command();
    both.setTick(new Tick());

    assertThat(TOPICS.topicFor(both)).isEmpty();
    assertThat(TOPICS.topicFor(Command.newBuilder().build())).isEmpty();
  }

  @Test
  void theDocumentedPartitionsNeverChange() {
    assertThat(Partitions.ofPool("default", 12)).isEqualTo(7);
    assertThat(Partitions.ofNode("gpu", 12)).isEqualTo(5);
  }

  @Test
  void aPrefixMustBeFitForATopicName() {
    assertThatThrownBy(() -> new Topics("my team"))
        .isInstanceOf(SetupException.class)
        .hasMessageContaining("found \"my team\"");
  }
}
