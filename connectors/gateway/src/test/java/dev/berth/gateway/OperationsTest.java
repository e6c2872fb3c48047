package dev.berth.gateway;

import static dev.berth.gateway.testing.Staged.OUTPUTS;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.avro.CronSpec;
import dev.berth.avro.JobState;
import dev.berth.avro.JobStatus;
import dev.berth.avro.RunResult;
import dev.berth.gateway.testing.Answer;
import dev.berth.gateway.testing.Cluster;
import dev.berth.gateway.testing.Http;
import dev.berth.gateway.testing.Programs;
import dev.berth.gateway.testing.Samples;
import dev.berth.gateway.testing.Staged;
import java.io.OutputStream;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.ResourceLock;

/** What monitoring sees. */
@ResourceLock(Staged.LOCK)
@ResourceLock(Cluster.LOCK)
class OperationsTest {
  private static final AtomicReference<String> SCHEDULER = new AtomicReference<>("ready");

  private static volatile List<String> problems = List.of();
  private static Gateway gateway;
  private static Http http;

  @BeforeAll
  static void start() {
    OUTPUTS.job("watched", Samples.job("one", 1, JobState.RUNNING));
    OUTPUTS.queue("watched", Samples.queue("ml"));
    Staged.publish("watched");
    Map<String, Double> metrics =
        Map.of("berth_scheduler_commands_total", 7.0, "berth_scheduler_partitions", 2.0);
    gateway =
        Gateway.start(
            Staged.settings().withScheduler(SCHEDULER::get, () -> problems, () -> metrics));
    http = new Http(gateway.url());
    // This waits for the view, so a job is never called unknown while it is being read.
    http.in("watched").json("jobs/one");
  }

  @AfterAll
  static void stop() {
    gateway.close();
  }

  @Test
  void healthTellsRestoringFromReady() {
    Map.of(
            "starting",
            "restoring",
            "restoring",
            "restoring",
            "blocked",
            "blocked",
            "failed",
            "failed")
        .forEach(
            (scheduler, overall) -> {
              SCHEDULER.set(scheduler);
              Answer answer = http.get("/healthz");
              assertThat(answer.status()).isEqualTo(503);
              assertThat(Answer.parse(answer.text()).path("status").asText()).isEqualTo(overall);
            });
    SCHEDULER.set("degraded");
    problems = List.of("pool a is frozen");
    assertThat(http.json("/healthz").toString())
        .contains("\"status\":\"degraded\"", "\"problems\":[\"pool a is frozen\"]");
    problems = List.of();
    SCHEDULER.set("ready");
    assertThat(http.json("/healthz"))
        .hasToString("{\"status\":\"ready\",\"gateway\":\"ready\",\"scheduler\":\"ready\"}");
  }

  @Test
  void aGatewayAloneIsReadyOnlyWhileASchedulerAnswers() {
    assertThat(Staged.HTTP.json("/healthz").toString())
        .contains("degraded", "no scheduler answers");
    Staged.soon()
        .until(
            () ->
                new Http(Cluster.OPEN.url())
                    .json("/healthz")
                    .path("status")
                    .asText()
                    .equals("ready"));
  }

  @Test
  void metricsAreInWholeUnits() {
    assertThat(http.get("/metrics").text().lines())
        .contains(
            "berth_jobs{pool=\"watched\",state=\"running\"} 1.0",
            "berth_jobs{pool=\"watched\",state=\"failed\"} 0.0",
            "berth_pool_resources{kind=\"used\",pool=\"watched\",resource=\"cpu\"} 1.5",
            "berth_queue_resources{kind=\"guarantee\",pool=\"watched\",queue=\"ml\",resource=\"cpu\"} 1.5",
            "# TYPE berth_scheduler_commands_total counter",
            "berth_scheduler_commands_total 7.0",
            "berth_scheduler_partitions 2.0");
  }

  @Test
  void aCronJobHasItsRunsSinceTheLastSuccessInAMetricAndInItsRow() {
    JobStatus nightly = Samples.job("nightly", 1, JobState.WAITING);
    nightly.getSpec().setCron(CronSpec.newBuilder().setSchedule("0 2 * * *").build());
    nightly.setLastRuns(
        Stream.of(JobState.FAILED, JobState.REJECTED, JobState.SUCCEEDED, JobState.FAILED)
            .map(state -> new RunResult("nightly-run", 2L, state, 0L, ""))
            .toList());
    Staged.OUTPUTS.job("scheduled", nightly);
    Staged.publish("scheduled");

    assertThat(Staged.HTTP.get("/metrics").text())
        .contains("berth_cron_runs_since_success{cron_job=\"nightly\",pool=\"scheduled\"} 2.0");
    assertThat(Staged.HTTP.in("scheduled").json("jobs").at("/jobs/0/lastRuns/1/state").asText())
        .isEqualTo("rejected");
  }

  @Test
  void metricsPassPromtool() throws Exception {
    Process promtool =
        new ProcessBuilder(Programs.require("promtool").toString(), "check", "metrics")
            .redirectErrorStream(true)
            .start();
    Staged.soon().until(() -> http.get("/metrics").text().contains("berth_http_requests_seconds"));
    try (OutputStream in = promtool.getOutputStream()) {
      in.write(http.get("/metrics").response().body());
    }
    assertThat(new String(promtool.getInputStream().readAllBytes(), UTF_8)).isEmpty();
    assertThat(promtool.waitFor()).isZero();
  }
}
