package dev.berth.streams;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.berth.embedded.SharedKafka;
import dev.berth.engine.io.MemoryStore;
import dev.berth.engine.io.Store;
import dev.berth.schemas.registry.RegistryClient;
import dev.berth.schemas.wire.Topics;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** Reads a partition's own entries as each release wrote them, for the records frozen with them. */
@ParameterizedClass
@ValueSource(strings = "0.1.0")
class ReleasedEntriesTest {
  private static final Topics TOPICS = new Topics(Topics.DEFAULT_PREFIX);

  private final JsonNode frozen;
  private final List<InputRecord> records;

  ReleasedEntriesTest(String release) throws IOException {
    Path file = Path.of(System.getProperty("berth.root"), "fixtures", release, "own-entries.json");
    ObjectMapper json = new ObjectMapper();
    frozen = json.readTree(file.toFile());
    records = List.of(json.treeToValue(frozen.get("records"), InputRecord[].class));
  }

  @Test
  void whatWasAppliedIsAReplayAndWhatFollowsItIsNot() {
    AppliedOffsets applied = new AppliedOffsets(store("applied"), TOPICS);

    assertThat(records).extracting(InputRecord::topic).doesNotHaveDuplicates().hasSize(4);
    for (InputRecord last : records) {
      InputRecord next =
          new InputRecord(
              last.topic(), last.partition(), last.offset() + 1, last.timeMs(), "", null, null);
      assertThat(applied.advance(last, last.timeMs())).isFalse();
      assertThat(applied.advance(next, last.timeMs())).isTrue();
    }
  }

  @Test
  void parkedRecordsComeBackWhole() {
    List<InputRecord> released = new ArrayList<>();
    try (ValueFormats formats =
        new ValueFormats(TOPICS, new RegistryClient(SharedKafka.registry()))) {
      ParkedRecords parking = new ParkedRecords(store("parked"), formats);
      await()
          .atMost(Cluster.PATIENCE)
          .until(
              () -> {
                parking.release((input, decoded) -> released.add(input));
                return parking.records() == 0;
              });
    }

    assertThat(released)
        .usingRecursiveFieldByFieldElementComparator()
        .containsExactlyInAnyOrderElementsOf(records);
  }

  private Store store(String name) {
    Store store = new MemoryStore();
    frozen
        .get(name)
        .forEachEntry((key, value) -> store.put(key, Base64.getDecoder().decode(value.asText())));
    return store;
  }
}
