package dev.berth.streams;

import static dev.berth.streams.Driver.TOPICS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.avro.Command;
import dev.berth.avro.Placement;
import dev.berth.avro.Rejection;
import dev.berth.avro.RejectionCode;
import dev.berth.avro.Tick;
import dev.berth.embedded.SharedKafka;
import java.nio.file.Path;
import java.util.Arrays;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Each bad record gets one rejection, and the record after it is processed as usual. */
class BadInputTest {
  private Driver driver;

  @BeforeEach
  void start(@TempDir Path dataDir) {
    driver = new Driver(dataDir, SharedKafka.registry());
    driver.send(Commands.heartbeat("default"));
  }

  @AfterEach
  void theNextJobIsPlacedAndNoOther() {
    try (Driver open = driver) {
      open.send(Commands.submit("next"));
      assertThat(open.take(TOPICS.placements()))
          .extracting(Placement::getJob)
          .containsExactly("next");
    }
  }

  @Test
  void aCutValueIsNamedByItsPlace() {
    driver.send(TOPICS.updates(), "default", null);
    driver.takeAll();
    driver.send(
        TOPICS.updates(), "default", Arrays.copyOf(driver.encode(Commands.submit("a")), 20));

    // The test driver counts the offsets of all input topics together.
    assertThat(onlyRejection(RejectionCode.MALFORMED).getMessage())
        .startsWith("driven.updates partition 0 offset 3: ");
    assertThat(driver.takeEvents()).singleElement().matches(event -> event.getRejected() != null);
  }

  @Test
  void aNullValueWithANullKeyIsBlamedOnTheDefaultPool() {
    driver.send(TOPICS.admin(), null, null);

    assertThat(onlyRejection(RejectionCode.MALFORMED).getPool()).isEqualTo("default");
  }

  @Test
  void anUnreadableValueIsBlamedOnThePoolInItsKey() {
    driver.send(TOPICS.submissions(), "gpu", new byte[] {'{', '}'});

    assertThat(onlyRejection(RejectionCode.MALFORMED).getPool()).isEqualTo("gpu");
  }

  @Test
  void aGoodValueNeedsNoKey() {
    driver.send(TOPICS.submissions(), null, driver.encode(Commands.submit("a")));

    assertThat(driver.take(TOPICS.placements())).hasSize(1);
  }

  @Test
  void aCommandOnAnotherKindsTopicIsToldWhereItBelongs() {
    driver.send(TOPICS.heartbeats(), "default", driver.encode(Commands.submit("a")));

    assertThat(onlyRejection(RejectionCode.INVALID).getMessage()).endsWith("driven.submissions");
    assertThat(driver.take(TOPICS.replies()))
        .singleElement()
        .matches(r -> r.getRejection() != null);
  }

  @Test
  void aCommandMustBeOfExactlyOneKind() {
    driver.send(TOPICS.submissions(), "default", driver.encode(Commands.to("default").build()));
    onlyRejection(RejectionCode.INVALID);

    Command both = Commands.submit("a");
    both.setTick(new Tick());
    driver.send(TOPICS.submissions(), "default", driver.encode(both));
    onlyRejection(RejectionCode.INVALID);
  }

  @Test
  void aCommandOverTheLimitIsAnswered() {
    Command large = Commands.submit("a");
    large.getSubmit().getJob().getTask().setCommand("x".repeat(256 << 10));
    driver.send(large);

    assertThat(onlyRejection(RejectionCode.LIMIT).getMessage()).contains("256 KiB");
    assertThat(driver.take(TOPICS.replies())).singleElement().returns("a", r -> r.getRequestId());
  }

  @Test
  void longNamesAreNotEchoedWhole() {
    Command command = Commands.submit("p".repeat(400_000), "a", 1);
    command.setRequestId("r".repeat(400_000));
    driver.send(command);

    assertThat(driver.takeRecords(TOPICS.replies().name()))
        .singleElement()
        .matches(record -> record.key().length() + record.value().length < 4_000);
  }

  @Test
  void aPoolsNameCannotReachIntoTheStore() {
    driver.send(Commands.configure("default/job", 30_000));
    onlyRejection(RejectionCode.INVALID);
    driver.send(Commands.configure("!applied", 30_000));
    onlyRejection(RejectionCode.INVALID);
  }

  private Rejection onlyRejection(RejectionCode code) {
    return assertThat(driver.take(TOPICS.rejections()))
        .singleElement()
        .returns(code, Rejection::getCode)
        .actual();
  }
}
