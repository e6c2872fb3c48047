package dev.berth.gateway;

import static dev.berth.gateway.testing.Answer.column;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.berth.avro.JobState;
import dev.berth.avro.JobStatus;
import dev.berth.gateway.testing.Http;
import dev.berth.gateway.testing.Outputs;
import dev.berth.gateway.testing.Samples;
import dev.berth.gateway.testing.Staged;
import dev.berth.kafka.Connection;
import dev.berth.schemas.wire.Keys;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** It has an installation to itself, so that other tests' gateways need not restore all this. */
class LargePoolTest {
  private static final String POOL = "default";

  @Test
  void restoresSearchesAndPagesAHundredThousandJobs() {
    Connection connection = Staged.installation();
    try (Outputs outputs = new Outputs(connection)) {
      JobStatus job = Samples.job("", 0, JobState.SUCCEEDED);
      for (int id = 1; id <= 100_000; id++) {
        job.setName("sweep-" + id);
        job.setJobId(id);
        outputs.job(POOL, job);
      }
      outputs.publish(POOL);
      outputs.awaitVisible();
      try (Gateway gateway = Gateway.start(GatewaySettings.loopback(connection, 0))) {
        readWhileChanging(new Http(gateway.url()), outputs);
      }
    }
  }

  private static void readWhileChanging(Http http, Outputs outputs) {
    // The first answer, however early it is asked for, is never from half a view.
    JsonNode first = Staged.soon().until(() -> http.get("jobs"), got -> got.status() != 503).ok();
    assertThat(first.path("total").asInt()).isEqualTo(100_000);

    JsonNode page = http.json("jobs?search=sweep-777&limit=100");
    List<String> names = new ArrayList<>(column(page.path("jobs"), "name"));
    // What comes and goes between two pages shifts nothing.
    outputs.job(POOL, Samples.job("sweep-777-new", 100_001, JobState.WAITING));
    outputs.tombstone(Keys.jobStatus(POOL, names.get(99))).publish(POOL);
    Staged.soon().until(() -> http.get("jobs/" + names.get(99)).status() == 404);
    page = http.json("jobs?search=sweep-777&limit=100&cursor=" + page.path("next").asText());
    names.addAll(column(page.path("jobs"), "name"));

    assertThat(page.has("next")).isFalse();
    assertThat(names).hasSize(111).doesNotHaveDuplicates().startsWith("sweep-77799");
    assertThat(names).endsWith("sweep-7770", "sweep-777");
  }
}
