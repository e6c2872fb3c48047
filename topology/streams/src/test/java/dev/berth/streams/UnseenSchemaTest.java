package dev.berth.streams;

import static dev.berth.streams.Driver.TOPICS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.berth.avro.Command;
import dev.berth.avro.NodeState;
import dev.berth.avro.Rejection;
import dev.berth.avro.RejectionCode;
import dev.berth.avro.Reply;
import dev.berth.embedded.DevRegistry;
import dev.berth.embedded.SharedKafka;
import dev.berth.schemas.registry.RegistryClient;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The topology uses a second registry on the shared one's data, which the tests take away. */
class UnseenSchemaTest {
  private static final int MISSING_ID = 999_999;

  private int unseenId;
  private DevRegistry registry;
  private int port;
  private Driver driver;

  @BeforeEach
  void startAndTakeTheRegistryAway(@TempDir Path dataDir) {
    RegistryClient shared = new RegistryClient(SharedKafka.registry());
    new ValueFormats(TOPICS, shared).close();
    unseenId = Cluster.registerUnseenSchema();
    bringRegistryBack();
    driver = new Driver(dataDir, registry.url());
    registry.close();
    registry = null;
  }

  @AfterEach
  void stop() {
    driver.close();
    if (registry != null) {
      registry.close();
    }
  }

  @Test
  void recordsWaitInOrderWhileOthersPass() {
    send(unseenId, Commands.submit("a"));
    send(MISSING_ID, Commands.submit("never"));
    send(unseenId, Commands.submit("b"));
    driver.send(Commands.submit("known"));
    driver.advanceSeconds(5);
    assertThat(repliedTo()).containsExactly("known");
    assertThat(driver.take(TOPICS.rejections())).isEmpty();

    bringRegistryBack();
    awaitNothingParked();

    assertThat(repliedTo()).containsExactly("a", "b");
    assertThat(driver.take(TOPICS.rejections()))
        .singleElement()
        .returns(RejectionCode.MALFORMED, Rejection::getCode)
        .matches(rejection -> rejection.getMessage().contains("offset 2: "));
  }

  @Test
  void heartbeatsThatCannotBeReadYetCostNoNodeItsLease() {
    Command readable = Commands.heartbeat("default");
    readable.getHeartbeat().setNode("readable");
    driver.send(Commands.heartbeat("default"));
    driver.send(readable);
    for (int seconds = 0; seconds < 60; seconds += 5) {
      driver.advanceSeconds(5);
      send(unseenId, Commands.heartbeat("default"));
      driver.send(readable);
    }

    bringRegistryBack();
    awaitNothingParked();
    driver.advanceSeconds(1);

    assertThat(driver.takeEvents())
        .filteredOn(event -> event.getNodeChanged() != null)
        .extracting(event -> event.getNodeChanged().getState())
        .containsExactly(NodeState.READY, NodeState.READY);
  }

  @Test
  void heartbeatsThatCannotBeReadYetKeepNoOtherNodeAlive() {
    Command dead = Commands.heartbeat("default");
    dead.getHeartbeat().setNode("dead");
    driver.send(dead);
    driver.send(Commands.heartbeat("default"));
    for (int seconds = 0; seconds < 35; seconds += 5) {
      send(unseenId, Commands.heartbeat("default"));
      driver.advanceSeconds(5);
    }

    assertThat(driver.takeEvents())
        .filteredOn(
            e -> e.getNodeChanged() != null && e.getNodeChanged().getState() == NodeState.LOST)
        .extracting(event -> event.getNode())
        .containsExactly("dead");
  }

  private void send(int schemaId, Command command) {
    byte[] value = driver.encode(command);
    ByteBuffer.wrap(value).putInt(1, schemaId);
    driver.send(TOPICS.topicFor(command).orElseThrow(), "default", value);
  }

  private void bringRegistryBack() {
    registry = DevRegistry.start(new DevRegistry.Settings(SharedKafka.bootstrap(), port));
    port = registry.port();
  }

  private void awaitNothingParked() {
    assertThat(driver.meters.parked.sum()).isPositive();
    await()
        .atMost(Cluster.PATIENCE)
        .pollInSameThread()
        .until(
            () -> {
              driver.advance(100);
              return driver.meters.parked.sum() == 0;
            });
  }

  private Iterable<String> repliedTo() {
    return driver.take(TOPICS.replies()).stream().map(Reply::getRequestId).toList();
  }
}
