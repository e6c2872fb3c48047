package dev.berth.gateway;

import static dev.berth.gateway.testing.Staged.HTTP;
import static dev.berth.gateway.testing.Staged.OUTPUTS;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.berth.avro.CronSpec;
import dev.berth.avro.Expose;
import dev.berth.avro.JobState;
import dev.berth.avro.JobStatus;
import dev.berth.avro.JobType;
import dev.berth.avro.SecondAttempt;
import dev.berth.avro.TaskState;
import dev.berth.avro.TaskStatus;
import dev.berth.gateway.testing.Answer;
import dev.berth.gateway.testing.Http;
import dev.berth.gateway.testing.Samples;
import dev.berth.gateway.testing.Staged;
import dev.berth.schemas.wire.Keys;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.ResourceLock;

/** How healthy instances are found. */
@ResourceLock(Staged.LOCK)
class EndpointsTest {
  private static JobStatus service(String name, long id) {
    JobStatus job = Samples.job(name, id, JobState.RUNNING);
    job.getSpec().setType(JobType.SERVICE);
    job.getSpec().setLabels(Map.of("example.com/team", "a"));
    job.getSpec().getTask().setPorts(List.of("http", "admin"));
    return job;
  }

  private static TaskStatus task(int instance, String address, boolean healthy) {
    return TaskStatus.newBuilder(Samples.task(instance, 10 + instance, TaskState.RUNNING))
        .setAddress(address)
        .setHealthy(healthy)
        .setPorts(Map.of("http", 80 + instance, "admin", 90))
        .build();
  }

  @Test
  void eachFormListsTheHealthyAndAnOldAttemptInPlaceOfItsReplacement() {
    JobStatus web = service("web", 1);
    web.getSpec().setExpose(new Expose("web.test", null));
    TaskStatus surging = task(2, "new", true);
    surging.setBeside(
        new SecondAttempt(3L, 1, TaskState.RUNNING, "n2", "old", Map.of("http", 70), true));
    OUTPUTS
        .tasks("found", web, List.of(task(0, "::1", true), task(1, "sick", false), surging))
        .job("found", web);
    JobStatus hidden = service("hidden", 2);
    OUTPUTS.tasks("found", hidden, List.of(task(0, "", true))).job("found", hidden);
    Staged.publish("found");
    Http http = HTTP.in("found");

    assertThat(Answer.column(http.json("jobs/web/endpoints").get("endpoints"), "host"))
        .containsExactly("::1", "old");
    assertThat(http.get("jobs/web/endpoints?port=htp").refused(400, "invalid"))
        .contains("[admin, http]");
    assertThat(http.json("discovery/traefik").findValuesAsText("url"))
        .containsExactly("http://[::1]:80", "http://old:70");
    JsonNode targets = http.json("discovery/prometheus?port=admin");
    assertThat(targets.findValues("targets")).hasToString("[[\"[::1]:90\"], [\"n1:90\"]]");
    assertThat(targets.at("/0/labels/__meta_berth_label_example_com_team").asText()).isEqualTo("a");
    assertThat(http.get("/metrics").text())
        .contains("berth_service_wanted_instances{pool=\"found\",service=\"web\"} 1.0");
  }

  @Test
  void theStreamGivesEachChangeAndAnEmptyListAtTheEnd() {
    JobStatus web = service("web", 1);
    OUTPUTS.tasks("streamed", web, List.of(task(0, "a", true))).job("streamed", web);
    Staged.publish("streamed");
    try (Stream<String> lines = HTTP.in("streamed").lines("endpoints/stream")) {
      Iterator<List<String>> hosts =
          lines
              .filter(line -> line.startsWith("data: {\"job\""))
              .map(line -> Answer.parse(line.substring(6)).findValuesAsText("host"))
              .iterator();
      assertThat(hosts.next()).containsExactly("a");

      OUTPUTS
          .tasks("streamed", web, List.of(task(0, "a", true), task(1, "b", true)))
          .job("streamed", web);
      Staged.publish("streamed");
      assertThat(hosts.next()).containsExactly("a", "b");

      OUTPUTS.tombstone(Keys.jobStatus("streamed", "web"));
      Staged.publish("streamed");
      assertThat(hosts.next()).isEmpty();
    }
  }

  @Test
  void theAlertRulesNameOnlyMetricsThatExist() throws IOException {
    JobStatus nightly = Samples.job("nightly", 1, JobState.WAITING);
    nightly.getSpec().setCron(CronSpec.newBuilder().setSchedule("0 2 * * *").build());
    nightly.setNextRunMs(7_000L);
    OUTPUTS.job("alerted", nightly).job("alerted", service("web", 2));
    Staged.publish("alerted");
    String rules =
        Files.readString(
            Path.of(System.getProperty("berth.root"), "examples/prometheus/alerts.yaml"));
    String metrics = HTTP.get("/metrics").text();

    assertThat(metrics)
        .contains(
            "berth_cron_next_run_timestamp_seconds{cron_job=\"nightly\",pool=\"alerted\"} 7.0");
    // This gateway has no scheduler beside it.
    assertThat(
            Pattern.compile("berth_(?!scheduler)\\w+")
                .matcher(rules)
                .results()
                .map(MatchResult::group))
        .hasSizeGreaterThan(6)
        .allMatch(name -> metrics.contains("\n" + name + "{"));
  }
}
