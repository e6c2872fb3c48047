package dev.berth.gateway;

import static dev.berth.gateway.testing.Staged.HTTP;
import static dev.berth.gateway.testing.Staged.OUTPUTS;
import static dev.berth.gateway.testing.Staged.publish;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.berth.avro.AttemptEnded;
import dev.berth.avro.AttemptPlaced;
import dev.berth.avro.AttemptRunning;
import dev.berth.avro.Event;
import dev.berth.avro.JobState;
import dev.berth.avro.JobStatus;
import dev.berth.avro.LogChunk;
import dev.berth.avro.LogStream;
import dev.berth.avro.NodeState;
import dev.berth.avro.Outcome;
import dev.berth.avro.TaskState;
import dev.berth.avro.TaskStatus;
import dev.berth.gateway.testing.Answer;
import dev.berth.gateway.testing.Http;
import dev.berth.gateway.testing.Outputs;
import dev.berth.gateway.testing.Samples;
import dev.berth.gateway.testing.Staged;
import dev.berth.schemas.wire.Partitions;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.parallel.ResourceLock;

@Timeout(120)
@ResourceLock(Staged.LOCK)
class LogsTest {
  private static final String POOL = "logs";
  private static final Http LOGS = HTTP.in(POOL);

  private static LogChunk chunk(
      JobStatus job, int instance, long attemptId, long offset, String bytes) {
    return Outputs.chunk(POOL, job.getName(), job.getJobId(), instance, attemptId, offset, bytes);
  }

  private static LogChunk last(LogChunk chunk) {
    chunk.setLast(true);
    return chunk;
  }

  private static JobStatus running(String name, long jobId) {
    JobStatus job = Samples.job(name, jobId, JobState.RUNNING);
    OUTPUTS.job(POOL, job).tasks(POOL, job, List.of(Samples.task(0, 1, TaskState.RUNNING)));
    return job;
  }

  private static void end(JobStatus job) {
    job.setState(JobState.SUCCEEDED);
    OUTPUTS.job(POOL, job).tasks(POOL, job, List.of(Samples.task(0, 1, TaskState.SUCCEEDED)));
    publish(POOL);
  }

  /** Output first, so that it is all there once the status is. */
  private static void settle() {
    OUTPUTS.commit();
    publish(POOL);
  }

  private static String text(String job, String query) {
    Answer answer = LOGS.get("jobs/" + job + "/logs?format=text&" + query);
    assertThat(answer.status()).isEqualTo(200);
    return new String(answer.response().body(), ISO_8859_1);
  }

  private static String data(JsonNode line) {
    return new String(Base64.getDecoder().decode(line.path("data").asText()), ISO_8859_1);
  }

  private static Stream<JsonNode> lines(String path) {
    return LOGS.lines(path).filter(line -> !line.isEmpty()).map(Answer::parse);
  }

  private static LogChunk placed(long placedMs, LogChunk chunk) {
    chunk.setPlacedMs(placedMs);
    return chunk;
  }

  /** What the last line says is missing. */
  private static String missing(String job, String query) {
    JsonNode end = lines("jobs/" + job + "/logs?" + query).reduce((a, b) -> b).orElseThrow();
    assertThat(end.get("complete").asBoolean()).isEqualTo(!end.has("missing"));
    return end.path("missing").valueStream().map(JsonNode::asText).collect(joining("; "));
  }

  @Test
  void keepsBytesIntactAndStreamsApart() {
    JobStatus job = running("bytes", 1);
    LogChunk error = chunk(job, 0, 1, 0, "oops\n");
    error.setStream(LogStream.STDERR);
    OUTPUTS.log(chunk(job, 0, 1, 0, "\0\377\303")).log(error).log(chunk(job, 0, 1, 3, "\251\r\n"));
    OUTPUTS.log(chunk(job, 1, 2, 0, "first try\n")).log(chunk(job, 1, 3, 0, "second try\n"));
    settle();

    assertThat(text("bytes", "instance=0&stream=stdout")).isEqualTo("\0\377\303\251\r\n");
    assertThat(text("bytes", "stream=stderr")).isEqualTo("oops\n");
    assertThat(text("bytes", "instance=1")).isEqualTo("first try\nsecond try\n");
    assertThat(text("bytes", "attempt=3")).isEqualTo("second try\n");
  }

  @Test
  void dropsRepeatsAndTellsOfGaps() {
    JobStatus job = running("repeats", 2);
    OUTPUTS.log(chunk(job, 0, 1, 0, "abc")).log(chunk(job, 0, 1, 0, "abc"));
    OUTPUTS.log(chunk(job, 0, 1, 1, "bcde")).log(chunk(job, 0, 1, 15, "xy"));
    OUTPUTS.log(last(chunk(job, 0, 1, 20, ""))).log(chunk(job, 0, 1, 0, "abc"));
    settle();

    assertThat(
            lines("jobs/repeats/logs")
                .filter(line -> !line.has("end"))
                .map(line -> line.path("offset") + "+" + line.path("skipped") + ":" + data(line)))
        .containsExactly("0+0:abc", "3+0:de", "15+10:xy", "20+3:");
    assertThat(missing("repeats", "")).startsWith("13 bytes are gone").contains("stdout", "n1");
    assertThatThrownBy(() -> text("repeats", "")).hasCauseInstanceOf(IOException.class);
  }

  @Test
  void aTailIsWholeUnlessItReachesIntoAGap() {
    JobStatus job = running("trimmed", 10);
    OUTPUTS.log(chunk(job, 0, 1, 100, "ne\ntwo\n")).log(chunk(job, 0, 1, 107, "three\n"));
    OUTPUTS.log(last(chunk(job, 0, 1, 107, "three\n")));
    end(job);

    assertThat(text("trimmed", "tail=1")).isEqualTo("three\n");
    assertThat(text("trimmed", "tail=2")).isEqualTo("two\nthree\n");
    assertThat(missing("trimmed", "tail=3")).startsWith("100 bytes are gone");
    assertThat(missing("trimmed", "stream=stderr")).isEmpty();
  }

  @Test
  void theTailOfAnEndedJobWaitsForItsRealEnd() {
    JobStatus job = running("behind", 11);
    OUTPUTS.log(chunk(job, 0, 1, 0, "early\n"));
    end(job);
    try (Stream<JsonNode> stream = lines("jobs/behind/logs?tail=1")) {
      OUTPUTS.log(last(chunk(job, 0, 1, 6, "late\nlast\n"))).commit();

      assertThat(stream.map(LogsTest::data)).containsExactly("last\n", "");
    }
  }

  @Test
  void saysWhatATailWaitsFor() {
    JobStatus job = running("held", 16);
    OUTPUTS.log(chunk(job, 0, 1, 0, "early\n"));
    end(job);
    try (Stream<JsonNode> stream = lines("jobs/held/logs?tail=1&marks=true")) {
      Iterator<JsonNode> lines = stream.iterator();
      assertThat(lines.next().path("waitingFor").asText()).contains("(attempt 1) from node n1");
      OUTPUTS.log(last(chunk(job, 0, 1, 6, "last\n"))).commit();

      assertThat(data(lines.next())).isEqualTo("last\n");
      assertThat(lines.next().path("last").asBoolean()).isTrue();
      assertThat(lines.next().path("complete").asBoolean()).isTrue();
    }
  }

  @Test
  void missesASilentLostAttemptOnlyIfItHadStarted() {
    JobStatus job = Samples.job("vanished", 17, JobState.SUCCEEDED);
    job.setSubmittedMs(job.getSubmittedMs() - 30_000);
    job.setStarts(4);
    List<Event> events = new ArrayList<>();
    for (long id : List.of(1L, 2L, 4L)) {
      int instance = id == 4 ? 1 : 0;
      event(job, events)
          .setPlaced(new AttemptPlaced(id, instance, 1, "ana", "q", Map.of(), List.of(), 0L));
      if (id == 1) {
        event(job, events).setRunning(new AttemptRunning(id, instance, true));
      }
      event(job, events)
          .setAttemptEnded(
              new AttemptEnded(
                  id, instance, Outcome.LOST, null, null, false, TaskState.WAITING, "", null));
    }
    TaskStatus unstarted = Samples.task(1, 4, TaskState.REMOVED);
    unstarted.setOutcome(Outcome.LOST);
    OUTPUTS.events(POOL, events).log(last(chunk(job, 0, 3, 0, "a\nb\n")));
    OUTPUTS.at(1_000_000).job(POOL, job);
    OUTPUTS.tasks(POOL, job, List.of(Samples.task(0, 3, TaskState.SUCCEEDED), unstarted));
    settle();

    for (String query : List.of("", "follow=true", "tail=5", "instance=0", "attempt=1")) {
      assertThat(missing("vanished", query))
          .as(query)
          .contains("(attempt 1)")
          .doesNotContain("(attempt 2)", "(attempt 4)", "earlier");
    }
    for (String query : List.of("tail=1", "instance=1", "attempt=2", "attempt=3", "attempt=4")) {
      assertThat(missing("vanished", query)).as(query).isEmpty();
    }
    assertThat(missing("vanished", "attempt=9")).startsWith("no attempt 9");
  }

  private static Event event(JobStatus job, List<Event> events) {
    Event event = new Event();
    event.setSequence(events.size() + 1);
    event.setTimeMs(job.getSubmittedMs());
    event.setJobId(job.getJobId());
    event.setNode("n1");
    events.add(event);
    return event;
  }

  @Test
  void goesOnFromAPosition() {
    JobStatus job = running("resumed", 12);
    OUTPUTS.log(chunk(job, 0, 1, 0, "a\n")).log(chunk(job, 0, 1, 2, "b\n"));
    settle();
    JsonNode seen = lines("jobs/resumed/logs?tail=1").toList().get(0);
    OUTPUTS.log(chunk(job, 0, 1, 4, "c\nd\n"));
    settle();

    assertThat(text("resumed", "tail=1&from=" + seen.path("position"))).isEqualTo("b\nc\nd\n");
    String time = "&fromMs=" + seen.path("timeMs");
    assertThat(text("resumed", "from=" + seen.path("position") + time)).isEqualTo("b\nc\nd\n");
    assertThat(text("resumed", "from=999999999" + time)).endsWith("b\nc\nd\n");
  }

  @Test
  void keepsApartTheLivesOfAnId() {
    JobStatus job = Samples.job("restored", 13, JobState.SUCCEEDED);
    long submittedMs = job.getSubmittedMs();
    TaskStatus task = Samples.task(0, 2, TaskState.SUCCEEDED);
    task.setPlacedMs(submittedMs + 4);
    OUTPUTS.log(placed(submittedMs - 1, last(chunk(job, 0, 1, 0, "another job's\n"))));
    OUTPUTS.log(placed(submittedMs + 1, last(chunk(job, 0, 1, 0, "undone\n"))));
    OUTPUTS.log(placed(submittedMs + 2, last(chunk(job, 0, 2, 0, "forgotten\n"))));
    OUTPUTS.log(placed(submittedMs + 3, chunk(job, 0, 1, 0, "fir")));
    OUTPUTS.log(placed(submittedMs + 1, last(chunk(job, 0, 1, 0, "undone\n"))));
    OUTPUTS.log(placed(submittedMs + 3, last(chunk(job, 0, 1, 3, "st\n"))));
    OUTPUTS.log(placed(submittedMs + 4, last(chunk(job, 0, 2, 0, "second\n"))));
    OUTPUTS.job(POOL, job).tasks(POOL, job, List.of(task));
    settle();

    assertThat(text("restored", "")).isEqualTo("undone\nfirst\nsecond\n");
  }

  @Test
  void tellsOfAnEarlierAttemptThatALostNodeCutShort() {
    JobStatus job = Samples.job("moved", 14, JobState.SUCCEEDED);
    OUTPUTS.log(chunk(job, 0, 1, 0, "first try\n")).log(last(chunk(job, 0, 2, 0, "a\nb\n")));
    OUTPUTS.job(POOL, job).tasks(POOL, job, List.of(Samples.task(0, 2, TaskState.SUCCEEDED)));
    settle();

    assertThat(missing("moved", "tail=1")).isEmpty();
    assertThat(missing("moved", "attempt=2")).isEmpty();
    assertThat(missing("moved", "")).contains("(attempt 1)", "n1 is lost");
  }

  @Test
  void tellsOfWhatRetentionHasTaken() throws Exception {
    JobStatus job = Samples.job("expired", 15, JobState.SUCCEEDED);
    job.setStarts(2);
    TaskStatus task = Samples.task(0, 2, TaskState.SUCCEEDED);
    task.setEndedMs(1L);
    task.setNode("n2");
    OUTPUTS.log(last(chunk(job, 0, 1, 0, "one\n"))).log(last(chunk(job, 0, 2, 0, "two\n")));
    OUTPUTS.node(POOL, Samples.node("n2", NodeState.READY, Map.of()));
    OUTPUTS.job(POOL, job).tasks(POOL, job, List.of(task));
    settle();
    assertThat(missing("expired", "")).isEmpty();
    TopicPartition partition =
        new TopicPartition(
            Staged.CONNECTION.topics().logs().name(),
            Partitions.ofLogs(POOL, "expired", Outputs.PARTITIONS));
    try (Admin admin = Staged.CONNECTION.admin()) {
      admin.deleteRecords(Map.of(partition, RecordsToDelete.beforeOffset(-1))).all().get();
    }

    assertThat(missing("expired", "")).contains("(attempt 2): it has expired", "1 earlier");
  }

  @Test
  void showsNothingOfAnEarlierJobWithTheSameName() {
    OUTPUTS.log(chunk(running("shared", 3), 0, 1, 0, "secret\n"));
    OUTPUTS.log(chunk(running("shared", 4), 0, 2, 0, "mine\n"));
    settle();

    assertThat(text("shared", "")).isEqualTo("mine\n");
    assertThat(text("shared", "tail=2")).isEqualTo("mine\n");
    assertThat(lines("jobs/shared/logs?attempt=1").map(LogsTest::data)).containsExactly("");
    LOGS.get("jobs/shared/logs?jobId=3").refused(404, "unknown-job");
  }

  @Test
  void tailsByLinesAcrossChunks() {
    JobStatus job = running("tail", 5);
    OUTPUTS.log(chunk(job, 0, 1, 0, "one\ntw")).log(chunk(job, 0, 1, 6, "o\nthree\n"));
    OUTPUTS.log(last(chunk(job, 0, 1, 14, "four\n")));
    end(job);

    assertThat(text("tail", "")).isEqualTo("one\ntwo\nthree\nfour\n");
    assertThat(text("tail", "tail=0")).isEmpty();
    assertThat(text("tail", "tail=1")).isEqualTo("four\n");
    assertThat(text("tail", "tail=3")).isEqualTo("two\nthree\nfour\n");
    assertThat(text("tail", "tail=9")).isEqualTo("one\ntwo\nthree\nfour\n");
    assertThat(lines("jobs/tail/logs?tail=0&follow=true").map(JsonNode::toString))
        .containsExactly("{\"end\":true,\"complete\":true}");
  }

  @Test
  void readsFromKafkaWhatNoLongerFitsInMemory() {
    JobStatus job = running("long", 6);
    StringBuilder written = new StringBuilder();
    for (int number = 0; number < 400; number++) {
      String line = number + ".".repeat(50_000) + "\n";
      OUTPUTS.log(chunk(job, 0, 1, written.length(), line));
      written.append(line);
    }
    settle();

    assertThat(text("long", "").contentEquals(written)).isTrue();
    assertThat(text("long", "tail=400").contentEquals(written)).isTrue();
    String tail = text("long", "tail=400&tailBytes=1048576");
    assertThat(tail.length()).isEqualTo(1 << 20);
    assertThat(written.toString().endsWith(tail)).isTrue();
  }

  @Test
  void followsUntilTheLastChunkEvenIfTheJobEndsFirst() {
    JobStatus job = running("follow", 7);
    publish(POOL);
    try (Stream<JsonNode> stream = lines("jobs/follow/logs?follow=true")) {
      Iterator<JsonNode> lines = stream.iterator();
      OUTPUTS.log(chunk(job, 0, 1, 0, "early\n")).commit();
      assertThat(data(lines.next())).isEqualTo("early\n");

      end(job);
      OUTPUTS.log(last(chunk(job, 0, 1, 6, "late\n"))).commit();
      assertThat(data(lines.next())).isEqualTo("late\n");
      assertThat(lines.next()).hasToString("{\"end\":true,\"complete\":true}");
      assertThat(lines.hasNext()).isFalse();
    }
  }

  @Test
  void saysSoIfTheLastChunkNeverComesAndFreesReadersThatHaveGone() {
    running("quiet", 8);
    JobStatus job = running("cut", 9);
    end(job);
    LOGS.lines("jobs/quiet/logs?follow=true&format=text").close();

    assertThat(missing("cut", "follow=true")).contains("instance 0 (attempt 1)", "never came");
    Staged.soon().until(() -> HTTP.get("/metrics").text().contains("berth_http_streams 0.0"));
  }
}
