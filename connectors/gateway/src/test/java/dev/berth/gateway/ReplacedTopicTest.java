package dev.berth.gateway;

import dev.berth.avro.Event;
import dev.berth.gateway.testing.Http;
import dev.berth.gateway.testing.Outputs;
import dev.berth.gateway.testing.Staged;
import dev.berth.kafka.Connection;
import dev.berth.kafka.Futures;
import dev.berth.kafka.TopicSetup;
import java.util.List;
import java.util.stream.LongStream;
import org.apache.kafka.clients.admin.Admin;
import org.junit.jupiter.api.Test;

class ReplacedTopicTest {
  private final Connection connection = Staged.installation();

  @Test
  void eventsComeFromTheTopicAsItIsNow() {
    try (Gateway gateway = Gateway.start(GatewaySettings.loopback(connection, 0));
        Admin admin = connection.admin()) {
      Http http = new Http(gateway.url()).in("default");
      write(1, 3);
      awaitEvents(http, "1", "2", "3");

      String events = connection.topics().events().name();
      Futures.join(admin.deleteTopics(List.of(events)).all());
      Staged.soon().until(() -> !Futures.join(admin.listTopics().names()).contains(events));
      TopicSetup.create(connection, Outputs.PARTITIONS, 1);
      write(4, 9);

      awaitEvents(http, "4", "5", "6", "7", "8", "9");
    }
  }

  private void write(long first, long last) {
    try (Outputs outputs = new Outputs(connection)) {
      LongStream.rangeClosed(first, last)
          .mapToObj(at -> Event.newBuilder().setSequence(at).setTimeMs(at).build())
          .forEach(event -> outputs.events("default", List.of(event)));
      outputs.at(last).publish("default");
    }
  }

  private static void awaitEvents(Http http, String... sequences) {
    Staged.soon()
        .ignoreExceptions()
        .until(
            () -> http.json("events?after=0").findValuesAsText("sequence"),
            List.of(sequences)::equals);
  }
}
