package dev.berth.cli.interop;

import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.cli.testing.Berth;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Needs no Docker Compose, so that it is never skipped. */
class ComposeBrokerTest {
  /**
   * Releases whose KRaftMetadataCache.getPartitionLeaderEndpoint gives Node.noNode() for a
   * partition without a leader. Those with KAFKA-20734, such as 4.3.0, 4.3.2 and 4.4.0, give
   * nothing, and the coordinator then drops the commit marker as if the topic had been deleted.
   * Read that method before adding one.
   */
  private static final List<String> KEEP_MARKERS = List.of("4.1.1", "4.2.2");

  @Test
  void theBrokerLosesNoTransactionAndMakesNoTopic() throws IOException {
    List<String> lines =
        Files.readAllLines(Berth.ROOT.resolve("docker/compose.yaml")).stream()
            .map(String::strip)
            .toList();

    assertThat(lines)
        .contains(
            "KAFKA_LOG_FLUSH_INTERVAL_MESSAGES: 1", "KAFKA_AUTO_CREATE_TOPICS_ENABLE: \"false\"")
        .filteredOn(line -> line.startsWith("image: apache/kafka:"))
        .map(line -> line.replaceFirst(".*:", ""))
        .singleElement()
        .isIn(KEEP_MARKERS);
  }
}
