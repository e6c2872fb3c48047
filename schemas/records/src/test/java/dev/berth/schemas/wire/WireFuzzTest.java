package dev.berth.schemas.wire;

import static dev.berth.schemas.wire.Samples.ID;
import static dev.berth.schemas.wire.Samples.TOPICS;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import dev.berth.avro.Command;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.io.EncoderFactory;
import org.apache.avro.specific.SpecificRecord;
import org.apache.avro.util.RandomData;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Damaged values of every record type: reading never throws, and allocates little. */
class WireFuzzTest {
  private static final int SAMPLES = 20;
  private static final int DAMAGES_PER_SAMPLE = 150;
  private static final byte[] TWO_BILLION = HexFormat.of().parseHex("80d0acf30e");
  private static final byte[] LOWEST_LONG = HexFormat.of().parseHex("ffffffffffffffffff01");
  private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();

  static List<Topic<?>> oneTopicOfEachRecord() {
    return TOPICS.all().subList(TOPICS.inputs().size() - 1, TOPICS.all().size());
  }

  @ParameterizedTest
  @MethodSource("oneTopicOfEachRecord")
  <T extends SpecificRecord> void damagedValues(Topic<T> topic) throws IOException {
    ValueReader<T> reader = Samples.reader(topic);
    ValueWriter<T> writer = new ValueWriter<>(topic, ID);
    Random random = new Random(1);
    int malformed = 0;
    for (Object sample : new RandomData(topic.schema(), SAMPLES, 1)) {
      byte[] value = encode(topic, sample);
      T whole = ((Decoded.Value<T>) reader.read(value, null)).value();
      assertThat(reader.read(writer.write(whole), null)).isEqualTo(new Decoded.Value<>(whole));
      for (int i = 0; i < DAMAGES_PER_SAMPLE; i++) {
        byte[] damaged = damage(value, random);
        long before = THREADS.getCurrentThreadAllocatedBytes();
        Decoded<T> decoded = reader.read(damaged, null);
        long allocated = THREADS.getCurrentThreadAllocatedBytes() - before;
        // The allowance is for the classes that the first failure loads.
        assertThat(allocated).isLessThan(4_000_000 + 200L * damaged.length);
        if (decoded instanceof Decoded.Malformed<T> refused) {
          assertThat(refused.reason()).hasSizeLessThan(300).hasLineCount(1);
          malformed++;
        }
      }
    }
    assertThat(malformed).isGreaterThan(SAMPLES * DAMAGES_PER_SAMPLE / 2);
  }

  @Test
  void everyCutIsMalformed() {
    ValueReader<Command> reader = Samples.reader(TOPICS.submissions());
    byte[] value = Samples.encoded();
    for (int length = 0; length < value.length; length++) {
      assertThat(reader.read(Arrays.copyOf(value, length), null))
          .isInstanceOf(Decoded.Malformed.class);
    }
  }

  private static byte[] encode(Topic<?> topic, Object sample) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    bytes.write(new byte[] {0, 0, 0, 0, ID});
    new GenericDatumWriter<>(topic.schema())
        .write(sample, EncoderFactory.get().directBinaryEncoder(bytes, null));
    return bytes.toByteArray();
  }

  /** Cuts the value, or puts noise or a huge length at a random place. */
  private static byte[] damage(byte[] value, Random random) throws IOException {
    int at = random.nextInt(value.length);
    byte[] noise = new byte[1 + random.nextInt(random.nextInt(50) == 0 ? 300_000 : 4)];
    random.nextBytes(noise);
    ByteArrayOutputStream damaged = new ByteArrayOutputStream();
    damaged.write(value, 0, at);
    int kind = random.nextInt(4);
    if (kind > 0) {
      damaged.write(List.of(noise, TWO_BILLION, LOWEST_LONG).get(kind - 1));
      damaged.write(value, at + 1, value.length - at - 1);
    }
    return damaged.toByteArray();
  }
}
