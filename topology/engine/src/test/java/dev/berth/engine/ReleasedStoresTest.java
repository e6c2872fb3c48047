package dev.berth.engine;

import static net.javacrumbs.jsonunit.assertj.JsonAssertions.assertThatJson;
import static net.javacrumbs.jsonunit.core.Option.IGNORING_EXTRA_FIELDS;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.berth.avro.Command;
import dev.berth.avro.Event;
import dev.berth.avro.RejectionCode;
import dev.berth.engine.io.Store;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.stream.LongStream;
import org.apache.avro.file.DataFileReader;
import org.apache.avro.specific.SpecificDatumReader;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** Opens the stores of each release, and compares with what that release said they hold. */
@ParameterizedClass
@ValueSource(strings = "0.1.0")
class ReleasedStoresTest {
  private final Path folder;
  private final Bench bench = new Bench();
  private JsonNode frozen;

  ReleasedStoresTest(String release) {
    folder = Path.of(System.getProperty("berth.root"), "fixtures", release, "stores");
  }

  @BeforeEach
  void open() throws IOException {
    frozen = new ObjectMapper().readTree(folder.resolve("views.json").toFile());
    read("state.txt", bench.state);
    read("requests.txt", bench.requests);
    bench.nowMs = frozen.get("nowMs").asLong();
    bench.open();
  }

  @Test
  void theyHoldWhatTheyHeld() {
    assertFrozenViews();
  }

  @Test
  void theyHoldTheSameOnceSavedAgain() {
    bench.engine.save();
    bench.open();

    assertFrozenViews();
  }

  /** Leaves out what today's policy works out from the state, and today's words for it. */
  private void assertFrozenViews() {
    Engine engine = bench.engine;
    assertThat(engine.sequence()).isEqualTo(frozen.get("sequence").asLong());
    assertFrozen("jobs", engine.jobNames().stream().map(engine::job).toList(), "[*].wait");
    assertFrozen("tasks", engine.jobNames().stream().map(engine::tasks).toList());
    assertFrozen("nodes", engine.nodes(), "[*].blockedBy");
    assertFrozen("queues", engine.queues(), "[*].activeUsers");
  }

  @Test
  void aRepeatedRequestGetsItsFirstAnswerAndDoesNothing() throws IOException {
    try (DataFileReader<Command> commands =
        new DataFileReader<>(
            folder.resolve("commands.avro").toFile(), new SpecificDatumReader<>(Command.class))) {
      commands.forEach(command -> bench.engine.apply(command, bench.nowMs));
    }

    assertFrozen("answers", bench.replies);
    assertThat(bench.events).isEmpty();
  }

  @Test
  void aHeldCommandIsAnsweredAndNoNumberIsGivenAgain() {
    bench.waitSeconds(2);
    assertThat(bench.replies)
        .singleElement()
        .returns("held", reply -> reply.getRequestId())
        .returns(RejectionCode.UNKNOWN_JOB, reply -> reply.getRejection().getCode());

    bench.join("new", 1);
    String job = "{name: new, constraints: [node = new], command: work}";
    assertThat(bench.send(bench.applying(job).setRequestId("new")).getJobId())
        .isGreaterThan(highest("jobId"));
    assertThat(bench.engine.tasks("new").get(0).getAttemptId()).isGreaterThan(highest("attemptId"));
    long first = frozen.get("sequence").asLong() + 1;
    assertThat(bench.events.stream().map(Event::getSequence))
        .isEqualTo(LongStream.range(first, first + bench.events.size()).boxed().toList());
  }

  private long highest(String field) {
    return frozen.findValues(field).stream().mapToLong(JsonNode::asLong).max().orElseThrow();
  }

  private void assertFrozen(String view, List<?> records, String... derived) {
    assertThatJson(records.toString())
        .as(view)
        .when(IGNORING_EXTRA_FIELDS)
        .whenIgnoringPaths(derived)
        .isEqualTo(frozen.get(view).toString());
  }

  private void read(String file, Store store) throws IOException {
    for (String line : Files.readAllLines(folder.resolve(file))) {
      int space = line.indexOf(' ');
      store.put(line.substring(0, space), Base64.getDecoder().decode(line.substring(space + 1)));
    }
  }
}
