package dev.berth.gateway.json;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.berth.avro.JobState;
import dev.berth.avro.JobStatus;
import dev.berth.avro.PoolSpec;
import dev.berth.avro.Reason;
import dev.berth.avro.Waiting;
import dev.berth.gateway.testing.Answer;
import dev.berth.gateway.testing.Samples;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class RecordJsonTest {
  @Test
  void writesCodesAndLeavesOutNulls() {
    assertThat(RecordJson.toJson(new Waiting(Reason.NO_ROOM, "full", null)))
        .hasToString("{\"reason\":\"no-room\",\"message\":\"full\"}");
  }

  @Test
  void readsBackWhatItWrites() {
    JobStatus job = Samples.job("train", 1L << 40, JobState.WAITING);
    job.setWait(new Waiting(Reason.QUEUE_MAX, "full", 5L));
    job.getSpec().getTask().setResources(Map.of("memory", 1L << 36));
    job.getSpec().getTask().setConstraints(List.of("zone = a"));
    JsonNode json = Answer.parse(RecordJson.toJson(job).toString());
    assertThat(RecordJson.fromJson(json, JobStatus.class)).isEqualTo(job);

    // Here null means never, and is not the default.
    PoolSpec pool = PoolSpec.newBuilder().setPreemptAfterMs(null).build();
    assertThat(RecordJson.fromJson(RecordJson.toJson(pool), PoolSpec.class)).isEqualTo(pool);
  }

  @Test
  void readsWhatANewerGatewayWrites() {
    JsonNode json = Answer.parse("{\"reason\":\"eclipse\",\"message\":\"dark\",\"moon\":1}");
    assertThat(RecordJson.fromJson(json, Waiting.class))
        .isEqualTo(new Waiting(Reason.UNKNOWN, "dark", null));
  }
}
