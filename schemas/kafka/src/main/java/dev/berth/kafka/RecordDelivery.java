package dev.berth.kafka;

import dev.berth.schemas.SetupException;
import dev.berth.schemas.wire.Decoded;
import dev.berth.schemas.wire.SchemaId;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.apache.avro.specific.SpecificRecord;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Decodes a reader's records for its listener. One whose schema cannot be had for now is held, and
 * records with other keys pass it. In a compacted topic a later record of its key takes its place.
 */
final class RecordDelivery<T extends SpecificRecord> {
  private static final Logger LOG = LoggerFactory.getLogger(RecordDelivery.class);

  /** A new id is waited for briefly, which keeps the usual order, unless this many wait already. */
  private static final int PATIENT_IDS = 2;

  private final RecordDecoder<T> decoder;
  private final Listener<T> listener;
  private final boolean compacted;
  private final boolean mayHold;
  private final HeldRecords held = new HeldRecords();

  /**
   * They stay unseen until the next release, so that the records of one schema keep their order.
   */
  private final Set<SchemaId> awaited = new HashSet<>();

  private boolean onlyStraysHeld = true;

  RecordDelivery(
      Connection connection, Reading<T> reading, Listener<T> listener, boolean compacted) {
    this.decoder = new RecordDecoder<>(reading.topic(), connection.registry());
    this.listener = listener;
    this.compacted = compacted;
    // An export goes on from its offsets, so no event may be delivered ahead of another.
    this.mayHold = !reading.topic().equals(connection.topics().events());
  }

  /** Learns the schemas while that is possible, for a part that may not read their copy. */
  void prepare() {
    var unused = decoder.list();
  }

  /**
   * Takes charge of a record, and returns the call to the listener that remains to be made.
   *
   * @throws SetupException if it can be neither read nor held, and must be offered again
   */
  Runnable accept(ConsumerRecord<String, byte[]> record) {
    String key = HeldRecords.keyOf(record);
    if (compacted) {
      held.removeFirst(key);
    }
    ConsumerRecord<String, byte[]> ahead = held.first(key);
    if (!mayHold || (held.isFull() && ahead != null)) {
      // Waiting is all that is left, first for what this record must not overtake.
      for (; ahead != null; ahead = held.first(key)) {
        Decoded<T> decoded = await(ahead);
        held.removeFirst(key);
        tell(ahead, decoded);
      }
      Decoded<T> decoded = await(record);
      return () -> tell(record, decoded);
    }
    if (ahead != null) {
      held.add(record);
      return () -> {};
    }
    Decoded<T> decoded = held.isFull() ? await(record) : read(record, awaited.size() < PATIENT_IDS);
    if (!(decoded instanceof Decoded.Unseen<T> unseen)) {
      return () -> tell(record, decoded);
    }
    if (held.isEmpty()) {
      LOG.warn(
          "{}-{} at offset {} waits for schema {} from the registry",
          record.topic(),
          record.partition(),
          record.offset(),
          unseen.id());
    }
    held.add(record);
    return () -> listener.onUnknownValue(key);
  }

  /** Delivers the held records that can now be read. */
  void release() {
    awaited.clear();
    onlyStraysHeld = true;
    for (String key : held.keys()) {
      for (var record = held.first(key); record != null; record = held.first(key)) {
        Decoded<T> decoded = read(record, false);
        if (decoded instanceof Decoded.Unseen<T> unseen) {
          onlyStraysHeld &= decoder.isStray(unseen.id());
          break;
        }
        held.removeFirst(key);
        tell(record, decoded);
      }
    }
  }

  /** Whether, at the last {@link #release}, nothing was held that a scheduler may have written. */
  boolean isUpToDate() {
    return onlyStraysHeld;
  }

  /** Why it is not up to date, once that is known. */
  @Nullable SetupException trouble() {
    return onlyStraysHeld ? null : decoder.trouble();
  }

  Map<Integer, Long> lowestHeldOffsets() {
    return held.lowestOffsets();
  }

  void clear() {
    held.clear();
    awaited.clear();
    onlyStraysHeld = true;
  }

  /** Null for a tombstone. */
  private @Nullable Decoded<T> read(ConsumerRecord<String, byte[]> record, boolean patient) {
    SchemaId id = awaited.isEmpty() ? null : RecordDecoder.schemaIdOf(record);
    if (id != null && awaited.contains(id)) {
      return new Decoded.Unseen<>(id);
    }
    Decoded<T> decoded = record.value() == null ? null : decoder.read(record, patient);
    if (decoded instanceof Decoded.Unseen<T> unseen) {
      awaited.add(unseen.id());
    }
    return decoded;
  }

  private @Nullable Decoded<T> await(ConsumerRecord<String, byte[]> record) {
    return record.value() == null ? null : decoder.await(record);
  }

  private void tell(ConsumerRecord<String, byte[]> record, @Nullable Decoded<T> decoded) {
    String key = HeldRecords.keyOf(record);
    if (decoded instanceof Decoded.Malformed<T> malformed) {
      listener.onUndecodable(
          record.topic(), record.partition(), record.offset(), malformed.reason());
      listener.onUnknownValue(key);
    } else {
      T value = decoded instanceof Decoded.Value<T> found ? found.value() : null;
      listener.onEntry(
          new Entry<>(key, value, record.partition(), record.offset(), record.timestamp()));
    }
  }
}
