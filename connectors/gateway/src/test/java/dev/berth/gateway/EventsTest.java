package dev.berth.gateway;

import static dev.berth.gateway.testing.Answer.column;
import static dev.berth.gateway.testing.Staged.HTTP;
import static dev.berth.gateway.testing.Staged.OUTPUTS;
import static dev.berth.gateway.testing.Staged.publish;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.berth.avro.Event;
import dev.berth.avro.JobState;
import dev.berth.avro.JobStatus;
import dev.berth.avro.Rejection;
import dev.berth.avro.RejectionCode;
import dev.berth.gateway.testing.Http;
import dev.berth.gateway.testing.Outputs;
import dev.berth.gateway.testing.Samples;
import dev.berth.gateway.testing.Staged;
import dev.berth.schemas.wire.Partitions;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.parallel.ResourceLock;

/** Reads one history through a gateway that has its first part only in Kafka. */
@Timeout(120)
@ResourceLock(Staged.LOCK)
class EventsTest {
  private static final String POOL = "history";
  private static final int EVENTS = 6_000;
  private static final Random RANDOM = new Random(7);

  private static Gateway late;
  private static Http http;

  @BeforeAll
  static void writeHistory() {
    write(POOL, 1, 4_000);
    late = Gateway.start(Staged.settings());
    write(POOL, 4_001, EVENTS);
    JobStatus job = Samples.job("job3", 3, JobState.SUCCEEDED);
    job.setSubmittedMs(3_000);
    OUTPUTS.at(3_999).job(POOL, job).at(EVENTS);
    publish(POOL);
    http = new Http(late.url()).in(POOL);
    Staged.soon().until(() -> http.get("jobs/job3").status() == 200);
  }

  @AfterAll
  static void stop() {
    late.close();
  }

  /** Event N happens at time N, to the job N / 1000, among another pool's and aborted batches. */
  private static void write(String pool, long first, long last) {
    for (long from = first; from <= last; ) {
      long to = Math.min(last, from + RANDOM.nextInt(6));
      OUTPUTS.events(pool, LongStream.rangeClosed(from, to).mapToObj(EventsTest::event).toList());
      OUTPUTS.events(neighbourOf(pool), List.of(event(RANDOM.nextInt(EVENTS))));
      if (RANDOM.nextInt(400) == 0) {
        OUTPUTS.commit();
        OUTPUTS.events(pool, List.of(event(to + 1))).abort();
      }
      from = to + 1;
    }
    OUTPUTS.commit();
  }

  private static Event event(long sequence) {
    Event event = new Event();
    event.setSequence(sequence);
    event.setTimeMs(sequence);
    event.setJob("job" + sequence / 1000);
    event.setJobId(sequence / 1000);
    event.setNode("n" + sequence % 500);
    return event;
  }

  private static String neighbourOf(String pool) {
    String other = pool + "x";
    while (Partitions.ofPool(other, Outputs.PARTITIONS)
        != Partitions.ofPool(pool, Outputs.PARTITIONS)) {
      other += "x";
    }
    return other;
  }

  private static List<Long> numbers(JsonNode page) {
    return column(page.path("events"), "sequence").stream().map(Long::valueOf).toList();
  }

  private static List<Long> range(long first, long last) {
    return LongStream.rangeClosed(first, last).boxed().toList();
  }

  @Test
  void findsAnyPageInEitherDirection() {
    Random random = new Random(11);
    for (long at :
        LongStream.concat(LongStream.of(0, 1, 3_995, EVENTS), random.longs(6, 0, EVENTS))
            .toArray()) {
      assertThat(numbers(http.json("events?limit=10&after=" + at)))
          .isEqualTo(range(at + 1, Math.min(EVENTS, at + 10)));
      assertThat(numbers(http.json("events?limit=10&before=" + at)))
          .isEqualTo(range(Math.max(1, at - 10), at - 1));
    }
    JsonNode last = http.json("events?limit=3");
    assertThat(numbers(last)).isEqualTo(range(EVENTS - 2, EVENTS));
    assertThat(last.path("latest").asLong()).isEqualTo(EVENTS);
  }

  @Test
  void pagesCoverEverythingOnce() {
    assertThat(all("after", "limit=1000")).isEqualTo(range(1, EVENTS));
    assertThat(all("before", "limit=1000")).isEqualTo(range(1, EVENTS));
  }

  @Test
  void filtersByJobAndNode() {
    for (String direction : List.of("after", "before")) {
      assertThat(all(direction, "limit=600&jobId=3")).isEqualTo(range(3_000, 3_999));
      assertThat(all(direction, "limit=600&job=job4")).isEqualTo(range(4_000, 4_999));
      assertThat(all(direction, "job=job1&node=n7")).containsExactly(1_007L, 1_507L);
    }
  }

  private static List<Long> all(String direction, String query) {
    boolean forward = direction.equals("after");
    List<Long> numbers = new ArrayList<>();
    for (String from = forward ? "0" : "999999"; !from.isEmpty(); ) {
      JsonNode page = http.json("events?" + query + "&" + direction + "=" + from);
      numbers.addAll(forward ? numbers.size() : 0, numbers(page));
      from = page.path("next").asText();
    }
    return numbers;
  }

  @Test
  void aStreamResumesAfterItsLastEventId() {
    try (Stream<String> lines = http.with("Last-Event-ID", "3500").lines("events/stream?after=0")) {
      assertThat(ids(lines).limit(EVENTS - 3_500).toList()).isEqualTo(range(3_501, EVENTS));
    }
  }

  @Test
  void aStreamBeginsWithWhatHappensNext() {
    write("live", 1, 5);
    publish("live");
    try (Stream<String> lines = HTTP.in("live").lines("events/stream")) {
      Iterator<Long> ids = ids(lines).iterator();
      write("live", 6, 7);
      assertThat(List.of(ids.next(), ids.next())).containsExactly(6L, 7L);
    }
  }

  private static Stream<Long> ids(Stream<String> lines) {
    return lines
        .filter(line -> line.startsWith("id: "))
        .map(line -> Long.valueOf(line.substring(4)));
  }

  @Test
  void pagesRejectionsNewestFirst() {
    for (int number = 1; number <= 5; number++) {
      for (String pool : List.of("refusing", neighbourOf("refusing"))) {
        OUTPUTS.rejection(
            Rejection.newBuilder()
                .setPool(pool)
                .setTimeMs(number)
                .setJob(number % 2 == 0 ? "even" : null)
                .setCode(RejectionCode.UNKNOWN_QUEUE)
                .setMessage(pool + number)
                .build());
      }
    }
    publish("refusing");
    Http refusing = HTTP.in("refusing");
    Staged.soon().until(() -> !refusing.json("rejections").path("rejections").isEmpty());

    JsonNode page = refusing.json("rejections?limit=3");
    assertThat(column(page.path("rejections"), "timeMs")).containsExactly("5", "4", "3");
    assertThat(page.at("/rejections/0/code").asText()).isEqualTo("unknown-queue");
    page = refusing.json("rejections?limit=3&cursor=" + page.path("next").asText());
    assertThat(column(page.path("rejections"), "message"))
        .containsExactly("refusing2", "refusing1");
    assertThat(page.has("next")).isFalse();
    assertThat(column(refusing.json("rejections?job=even").path("rejections"), "timeMs"))
        .containsExactly("4", "2");
  }
}
