package dev.berth.streams;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.berth.avro.Command;
import dev.berth.engine.io.Store;
import dev.berth.schemas.spec.Refusal;
import dev.berth.schemas.wire.Decoded;
import dev.berth.schemas.wire.SchemaId;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.Future;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Records that wait, in the state store, for their schema to be looked up.
 *
 * <p>There is one line for each schema id. A producer writes with one schema, so its records keep
 * their order, while one stray id holds nobody else up however long the registry is away.
 */
final class ParkedRecords {
  static final int MAX_RECORDS = 100_000;
  static final long MAX_BYTES = 64 << 20;

  private static final int RELEASED_PER_COMMIT = 1_000;

  private final Store store;
  private final ValueFormats formats;
  private final Map<SchemaId, Line> lines = new LinkedHashMap<>();
  private long nextNumber;
  private int records;
  private long bytes;

  /** The numbers of the records that have one schema id, and the search for it. */
  private static final class Line {
    final ArrayDeque<Long> numbers = new ArrayDeque<>();
    Future<?> lookup;

    Line(Future<?> lookup) {
      this.lookup = lookup;
    }
  }

  ParkedRecords(Store store, ValueFormats formats) {
    this.store = store;
    this.formats = formats;
    TreeMap<Long, byte[]> stored = new TreeMap<>();
    store.forEach((key, entry) -> stored.put(Long.valueOf(key), entry));
    stored.forEach((number, entry) -> join(number, decode(entry)));
  }

  /** Visits the records in such a store, oldest first, with one in the heap at a time. */
  static void forEachIn(Store store, Consumer<InputRecord> visitor) {
    Set<Long> numbers = new TreeSet<>();
    store.forEach((key, entry) -> numbers.add(Long.valueOf(key)));
    numbers.forEach(
        number -> visitor.accept(decode(Objects.requireNonNull(store.get(number.toString())))));
  }

  int records() {
    return records;
  }

  /** Whether records with this one's schema are waiting, which it must not overtake. */
  boolean holdsSchemaOf(InputRecord input) {
    return !lines.isEmpty() && lines.containsKey(input.schemaId());
  }

  void park(InputRecord input) {
    if (records >= MAX_RECORDS || bytes + input.bytes() > MAX_BYTES) {
      throw Refusal.limit(
          "%d records of %d bytes already wait for the schema registry; send it again once that answers"
              .formatted(records, bytes));
    }
    store.put(Long.toString(nextNumber), encode(input));
    join(nextNumber, input);
  }

  /** Hands over records whose lookup has ended. Returns whether more are ready. */
  boolean release(BiConsumer<InputRecord, Decoded<Command>> taker) {
    int left = RELEASED_PER_COMMIT;
    for (Iterator<Line> all = lines.values().iterator(); all.hasNext() && left > 0; ) {
      Line line = all.next();
      for (; left > 0 && line.lookup.isDone() && !line.numbers.isEmpty(); left--) {
        long number = line.numbers.getFirst();
        InputRecord input = decode(Objects.requireNonNull(store.get(Long.toString(number))));
        Decoded<Command> decoded = formats.read(input);
        if (decoded instanceof Decoded.Unseen<Command> unseen) {
          // The registry's 404 has been forgotten by now.
          line.lookup = formats.lookUp(unseen.id());
        } else {
          leave(line, input);
          taker.accept(input, decoded);
        }
      }
      if (line.numbers.isEmpty()) {
        all.remove();
      }
    }
    return left == 0;
  }

  private void join(long number, InputRecord input) {
    SchemaId id = Objects.requireNonNull(input.schemaId());
    lines.computeIfAbsent(id, unused -> new Line(formats.lookUp(id))).numbers.add(number);
    nextNumber = number + 1;
    records++;
    bytes += input.bytes();
  }

  private void leave(Line line, InputRecord input) {
    long number = line.numbers.removeFirst();
    store.delete(Long.toString(number));
    records--;
    bytes -= input.bytes();
  }

  private static byte[] encode(InputRecord input) {
    byte[] topic = input.topic().getBytes(UTF_8);
    byte[] key = input.key().getBytes(UTF_8);
    int fixed = 5 * Integer.BYTES + 2 * Long.BYTES;
    return OwnEntries.create(
        fixed + topic.length + key.length + input.bytes(),
        fields -> {
          put(fields, topic);
          fields.putInt(input.partition()).putLong(input.offset()).putLong(input.timeMs());
          put(fields, key);
          put(fields, input.schemaHeader());
          put(fields, input.value());
        });
  }

  private static InputRecord decode(byte[] entry) {
    ByteBuffer fields = OwnEntries.open(entry);
    return new InputRecord(
        takeText(fields),
        fields.getInt(),
        fields.getLong(),
        fields.getLong(),
        takeText(fields),
        take(fields),
        take(fields));
  }

  private static void put(ByteBuffer fields, byte @Nullable [] field) {
    if (field == null) {
      fields.putInt(-1);
    } else {
      fields.putInt(field.length).put(field);
    }
  }

  private static byte @Nullable [] take(ByteBuffer fields) {
    int length = fields.getInt();
    if (length < 0) {
      return null;
    }
    byte[] field = new byte[length];
    fields.get(field);
    return field;
  }

  private static String takeText(ByteBuffer fields) {
    return new String(Objects.requireNonNull(take(fields)), UTF_8);
  }
}
