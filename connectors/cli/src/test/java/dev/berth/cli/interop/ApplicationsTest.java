package dev.berth.cli.interop;

import static dev.berth.cli.interop.Jobs.PATIENCE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.berth.avro.JobOutcome;
import dev.berth.avro.Reply;
import dev.berth.cli.testing.Berth;
import dev.berth.cli.testing.Dev;
import dev.berth.cli.testing.Result;
import dev.berth.client.BerthClient;
import dev.berth.client.BerthSerdes;
import dev.berth.client.JobBuilder;
import dev.berth.client.TaskOutput;
import dev.berth.kafka.Connection;
import dev.berth.kafka.Futures;
import dev.berth.schemas.wire.Topics;
import dev.berth.worker.BerthWorker;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Applications' own topics, inputs and results, against {@code berth dev}. */
class ApplicationsTest {
  private final Dev dev = Dev.shared();
  private final Connection kafka =
      new Connection(dev.kafka(), dev.registry(), Topics.DEFAULT_PREFIX);

  private Map<String, String> settings(String producer) {
    return Map.of(
        "bootstrap.servers",
        dev.kafka(),
        "schema.registry.url",
        dev.registry(),
        "berth.producer",
        producer);
  }

  private void add(String producer) {
    Berth.command().run("add-producer", producer, "--dev", dev.data().toString()).succeeds();
  }

  private String read(String path) throws IOException {
    try (InputStream body = URI.create(dev.http() + path).toURL().openStream()) {
      return new String(body.readAllBytes(), UTF_8);
    }
  }

  @Test
  void anOpenTransactionHoldsUpOnlyItsOwnTopic() throws IOException {
    add("stuck");
    add("lively");
    Map<String, Object> config =
        Map.of(
            "bootstrap.servers",
            dev.kafka(),
            "transactional.id",
            "stuck",
            "transaction.timeout.ms",
            600_000);
    try (var producer =
            new KafkaProducer<>(
                config,
                new StringSerializer(),
                BerthSerdes.commands(settings("stuck")).serializer());
        BerthClient lively = BerthClient.connect(settings("lively"))) {
      producer.initTransactions();
      producer.beginTransaction();
      Futures.join(
          producer.send(
              new ProducerRecord<>(
                  "berth.producer.stuck",
                  "default",
                  JobBuilder.submission("default", Jobs.job("app-stuck", "true").build(), "1"))));

      Reply reply =
          lively.submit(JobBuilder.command("echo out; echo err >&2").cpu("100m").build(), "1");
      assertThat(lively.output(reply, 0))
          .succeedsWithin(PATIENCE)
          .isEqualTo(new TaskOutput("out\n", "err\n", true));
      assertThat(dev.berth().run("run", "--", "echo", "as usual").succeeds().out())
          .isEqualTo("as usual\n");
      await()
          .atMost(PATIENCE)
          .until(
              () ->
                  read("/healthz").contains("a transaction has been open on berth.producer.stuck"));
      assertThat(read("/metrics"))
          .containsPattern(
              "berth_scheduler_input_stalled_seconds\\{topic=\"berth.producer.stuck\"} [1-9]")
          .contains("berth_scheduler_input_lag_records{topic=\"berth.producer.lively\"}");

      producer.commitTransaction();
      assertThat(dev.awaitState("app-stuck", "succeeded").path("user").asText()).isEqualTo("stuck");
    }
  }

  @Test
  void aTopicMadeByHandIsMendedOrNamedAndStopsNothing() {
    try (Admin admin = kafka.admin()) {
      Futures.join(
          admin
              .createTopics(
                  List.of(
                      new NewTopic("berth.producer.bare", 1, (short) 1),
                      new NewTopic("berth.producer.wide", 7, (short) 1)))
              .all());
      await()
          .atMost(PATIENCE)
          .until(
              () -> read("/healthz").contains("berth.producer.wide has 7 partitions and needs 3"));
      try (BerthClient bare = BerthClient.connect(settings("bare"))) {
        assertThat(bare.outcome(bare.submit(Jobs.job("", "true").build())))
            .succeedsWithin(PATIENCE)
            .returns("bare", JobOutcome::getUser);
      }
      Futures.join(admin.deleteTopics(List.of("berth.producer.wide")).all());
    }
  }

  @Test
  void theCommandLineSendsAnInputAndPrintsAResult(@TempDir Path directory) throws IOException {
    Path input = Files.writeString(directory.resolve("input"), "private été\n");
    dev.berth()
        .run(
            "run",
            "--name",
            "app-io",
            "-n",
            "2",
            "--label",
            "team=app-io",
            "--input",
            input.toString(),
            "--",
            "{ cat; echo $BERTH_INSTANCE; } >$BERTH_RESULT")
        .succeeds();

    assertThat(dev.berth().run("result", "app-io", "--instance", "1").succeeds().out())
        .isEqualTo("private été\n1\n");
    assertThat(read("/v1/pools/default/jobs/app-io/result?instance=0"))
        .isEqualTo("private été\n0\n");
    assertThat(dev.get("default", "jobs", "app-io").path("verified").asBoolean()).isTrue();
    assertThat(read("/v1/pools/default/jobs?label=team&label=team%3Dapp-io"))
        .contains("\"total\":1");
    for (String path :
        List.of("jobs/app-io", "jobs/app-io/status", "jobs/app-io/spec", "events?job=app-io")) {
      assertThat(read("/v1/pools/default/" + path)).doesNotContain("private", "cHJpdmF0");
    }
  }

  @Test
  void runPrintsAHandlersResult() {
    try (BerthWorker unused =
        BerthWorker.start(
            settings("any"), Map.of("app-name", task -> task.job().getBytes(UTF_8)))) {
      Result result =
          dev.berth().run("run", "--name", "app-handled", "--handler", "app-name").succeeds();
      assertThat(result.out()).isEqualTo("app-handled");
    }
  }
}
