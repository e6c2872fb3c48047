package dev.berth.streams;

import static dev.berth.streams.Driver.TOPICS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.berth.avro.RejectionCode;
import dev.berth.embedded.SharedKafka;
import dev.berth.engine.io.MemoryStore;
import dev.berth.engine.io.Store;
import dev.berth.schemas.SetupException;
import dev.berth.schemas.registry.RegistryClient;
import dev.berth.schemas.spec.Refusal;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Test;

class OwnEntriesTest {
  private final Store store = new MemoryStore();

  @Test
  void aStampFromTheFutureHidesNoRecordOfATopicMadeAnew() {
    AppliedOffsets before = new AppliedOffsets(store, TOPICS);
    before.advance(submission(6, 1_000), 1_000);
    before.advance(submission(7, 9_000_000), 1_000);
    before.save();
    AppliedOffsets applied = new AppliedOffsets(store, TOPICS);

    assertThat(applied.advance(submission(6, 1_000), 2_000)).isFalse();
    assertThat(applied.advance(submission(7, 9_000_000), 2_000)).isFalse();
    assertThat(applied.advance(submission(0, 2_000), 2_000)).isTrue();
  }

  @Test
  void aReplayIsSkippedButATopicMadeAnewIsNot() {
    AppliedOffsets before = new AppliedOffsets(store, TOPICS);
    before.advance(submission(7, 1_000), 1_000);
    before.save();
    AppliedOffsets applied = new AppliedOffsets(store, TOPICS);

    assertThat(applied.advance(submission(0, 900), 2_000)).isFalse();
    assertThat(applied.advance(submission(7, 1_000), 2_000)).isFalse();
    assertThat(applied.advance(submission(0, 2_000), 2_000)).isTrue();
    assertThat(applied.advance(submission(1, 2_000), 2_000)).isTrue();
  }

  @Test
  void aNewerFormatIsRefused() {
    store.put("inputs", new byte[] {3});

    assertThatThrownBy(() -> new AppliedOffsets(store, TOPICS))
        .isInstanceOf(SetupException.class)
        .hasMessageContaining("newer Berth");
  }

  @Test
  void parkedRecordsOutlastARestartInOrder() {
    try (ValueFormats formats = formats()) {
      // Enough that their keys do not sort as their numbers do.
      for (int offset = 0; offset < 12; offset++) {
        new ParkedRecords(store, formats).park(submission(offset, 1_000));
      }
      ParkedRecords rebuilt = new ParkedRecords(store, formats);

      List<Long> offsets = new ArrayList<>();
      await()
          .atMost(Cluster.PATIENCE)
          .until(
              () -> {
                rebuilt.release((input, decoded) -> offsets.add(input.offset()));
                return rebuilt.records() == 0;
              });

      assertThat(offsets).hasSize(12).isSorted();
      assertThat(new ParkedRecords(store, formats).records()).isZero();
    }
  }

  @Test
  void parkingIsBounded() {
    try (ValueFormats formats = formats()) {
      ParkedRecords parking = new ParkedRecords(store, formats);
      for (int i = 0; i < ParkedRecords.MAX_RECORDS; i++) {
        parking.park(submission(i, 0));
      }

      assertThatThrownBy(() -> parking.park(submission(0, 0)))
          .isInstanceOfSatisfying(
              Refusal.class, refusal -> assertThat(refusal.code()).isEqualTo(RejectionCode.LIMIT));
    }
  }

  private static ValueFormats formats() {
    return new ValueFormats(TOPICS, new RegistryClient(SharedKafka.registry()));
  }

  /** Its schema id is one that the registry lacks. */
  private static InputRecord submission(long offset, long timeMs) {
    byte[] value = HexFormat.of().parseHex("007fffffff");
    return new InputRecord(TOPICS.submissions().name(), 0, offset, timeMs, "default", null, value);
  }
}
