package dev.berth.kafka;

import static dev.berth.kafka.Fixture.PATIENCE;
import static dev.berth.kafka.Fixture.submit;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.berth.avro.Command;
import dev.berth.avro.Reply;
import dev.berth.schemas.SetupException;
import dev.berth.schemas.UnreachableException;
import dev.berth.schemas.spec.Refusal;
import dev.berth.schemas.wire.Keys;
import dev.berth.schemas.wire.Partitions;
import dev.berth.schemas.wire.Topic;
import dev.berth.schemas.wire.ValueWriter;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** The other end echoes each job's name, except that it ignores some pools' commands. */
class RequesterTest {
  private static final int PARTITIONS = 3;
  private static final List<Entry<Command>> received = new CopyOnWriteArrayList<>();
  private static Producer<String, byte[]> producer;
  private static Follower echo;
  private static Requester requester;

  @BeforeAll
  static void start() {
    Connection connection = Fixture.installed(PARTITIONS);
    Topic<Reply> replies = connection.topics().replies();
    ValueWriter<Reply> writer = ValueWriter.register(connection.registry(), replies);
    producer = connection.producer(Map.of());
    Listener<Command> answer =
        entry -> {
          received.add(entry);
          Command command = entry.value();
          if (entry.key().equals("deaf")
              || (entry.key().equals("lossy") && to("lossy").size() < 2)) {
            return;
          }
          Reply reply =
              Reply.newBuilder()
                  .setPool(command.getPool())
                  .setRequestId(command.getRequestId())
                  .setSequence(0)
                  .setJob(command.getSubmit().getJob().getName())
                  .build();
          String key = Keys.reply(reply.getPool(), reply.getRequestId());
          var unused =
              producer.send(new ProducerRecord<>(replies.name(), key, writer.write(reply)));
        };
    echo = Follower.start(connection, Reading.of(connection.topics().submissions()), answer);
    requester = Requester.open(KafkaTransport.shared(connection), Duration.ofSeconds(1));
  }

  @AfterAll
  static void stop() {
    requester.close();
    echo.close();
    producer.close();
  }

  private static List<Entry<Command>> to(String pool) {
    return received.stream().filter(entry -> entry.key().equals(pool)).toList();
  }

  @Test
  void eachOfManyRequestsGetsItsOwnReplyThroughItsPoolsPartition() {
    List<CompletableFuture<Reply>> replies =
        IntStream.range(0, 500)
            .mapToObj(i -> requester.ask(submit("pool" + i % 7, "job" + i), PATIENCE))
            .toList();

    for (int i = 0; i < replies.size(); i++) {
      assertThat(replies.get(i).join().getJob()).isEqualTo("job" + i);
    }
    assertThat(received)
        .allMatch(entry -> entry.partition() == Partitions.ofPool(entry.key(), PARTITIONS));
  }

  @Test
  void anUnansweredCommandIsSentAgainUnderTheSameId() {
    Reply reply = requester.await(submit("lossy", "job"), PATIENCE);

    assertThat(to("lossy"))
        .hasSizeGreaterThanOrEqualTo(2)
        .allMatch(entry -> entry.value().getRequestId().equals(reply.getRequestId()));
  }

  @Test
  void twoRequestsWithOneIdAreBothAnswered() {
    Command command = Command.newBuilder(submit("twice", "job")).setRequestId("same").build();
    CompletableFuture<Reply> first = requester.ask(command, PATIENCE);
    CompletableFuture<Reply> second = requester.ask(command, PATIENCE);

    assertThat(second.join()).isEqualTo(first.join());
  }

  @Test
  void silenceEndsInATimeoutThatNamesTheRequest() {
    Command command = Command.newBuilder(submit("deaf", "job")).setRequestId("r-17").build();

    assertThatThrownBy(() -> requester.await(command, Duration.ofMillis(200)))
        .isInstanceOf(UnreachableException.class)
        .hasMessageContaining("no answer to request r-17");
  }

  @Test
  void aCommandThatCannotBeSentIsRefusedAtOnce() {
    assertThatThrownBy(() -> requester.ask(submit("big", "x".repeat(300_000)), PATIENCE))
        .isInstanceOf(Refusal.class)
        .hasMessageContaining("256 KiB");
    assertThatThrownBy(() -> requester.ask(Command.newBuilder().build(), PATIENCE))
        .isInstanceOf(Refusal.class)
        .hasMessageContaining("exactly one kind");
    Command longId = Command.newBuilder(submit("p", "job")).setRequestId("r".repeat(999)).build();
    assertThatThrownBy(() -> requester.ask(longId, PATIENCE)).hasMessageContaining("at most 200");
    assertThatThrownBy(() -> requester.ask(submit("p".repeat(999), "job"), PATIENCE))
        .isInstanceOf(Refusal.class);
  }

  @Test
  void aMissingInstallationIsNamed() {
    assertThatThrownBy(() -> Requester.open(Fixture.empty()))
        .isExactlyInstanceOf(SetupException.class)
        .hasMessageMatching(".* has no topic test\\d+.replies; start `berth server`.*");
  }
}
