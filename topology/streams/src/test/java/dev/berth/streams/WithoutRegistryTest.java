package dev.berth.streams;

import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.kafka.Connection;
import dev.berth.kafka.Requester;
import dev.berth.schemas.wire.ValueWriter;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class WithoutRegistryTest {
  @Test
  void aSchedulerAndAClientStartFromTheCopyThatAnEarlierSchedulerLeft(@TempDir Path dataDir)
      throws IOException {
    // Bound but not listening, so that nothing else can take the port meanwhile.
    try (Cluster cluster = new Cluster(1, Map.of());
        Socket closed = new Socket()) {
      closed.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
      Scheduler first = cluster.start(dataDir, 0);
      first.awaitReady(Cluster.PATIENCE);
      first.close();
      Connection cutOff =
          new Connection(
              cluster.connection.bootstrap(),
              "http://127.0.0.1:" + closed.getLocalPort(),
              cluster.topics.prefix());

      try (Scheduler second = Scheduler.start(cutOff, new SchedulerSettings(dataDir, 1, 1, 0));
          Requester client = Requester.open(cutOff)) {
        second.awaitReady(Cluster.PATIENCE);
        assertThat(client.await(Commands.submit("job"), Cluster.PATIENCE).getRejection()).isNull();
      }
      assertThat(ValueWriter.register(cutOff.registry(), cluster.topics.logs()).schemaId())
          .isPositive();
    }
  }
}
