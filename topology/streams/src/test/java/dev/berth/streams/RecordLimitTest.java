package dev.berth.streams;

import static dev.berth.streams.Driver.TOPICS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.avro.FieldChange;
import dev.berth.avro.Plan;
import dev.berth.avro.Reply;
import dev.berth.schemas.wire.Decoded;
import dev.berth.schemas.wire.SchemaId;
import dev.berth.schemas.wire.ValueReader;
import dev.berth.schemas.wire.ValueWriter;
import java.util.Collections;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RecordLimitTest {
  @Test
  void aHugeAnswerIsCutAndTheOriginalLeftWhole() {
    String oddIds =
        IntStream.range(0, 500_000)
            .mapToObj(i -> String.valueOf(2 * i + 1))
            .collect(Collectors.joining(","));
    FieldChange change = new FieldChange("command", "a".repeat(5_000), "b".repeat(5_000));
    Plan plan =
        Plan.newBuilder()
            .setAdd(oddIds)
            .setFields(Collections.nCopies(1_000, change))
            .setStartCount(500_000)
            .build();
    Reply reply =
        Reply.newBuilder().setPool("p").setRequestId("r").setSequence(1).setPlan(plan).build();

    byte[] bytes = RecordLimit.write(new ValueWriter<>(TOPICS.replies(), 1), reply);

    assertThat(bytes.length).isLessThanOrEqualTo(RecordLimit.MAX_BYTES);
    ValueReader<Reply> reader = new ValueReader<>(TOPICS.replies());
    reader.learn(SchemaId.of(1), Reply.getClassSchema().toString());
    Reply read = ((Decoded.Value<Reply>) reader.read(bytes, null)).value();
    assertThat(read.getRequestId()).isEqualTo("r");
    assertThat(read.getPlan().getStartCount()).isEqualTo(500_000);
    assertThat(oddIds).startsWith(read.getPlan().getAdd() + ",");
    assertThat(plan.getAdd()).isSameAs(oddIds);
  }
}
