package dev.berth.schemas.spec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class QuantitiesTest {
  @ParameterizedTest
  @CsvSource({
    "cpu, 2, 2000",
    "cpu, 500m, 500",
    "cpu, 0.1, 100",
    "cpu, .5, 500",
    "cpu, 1.0001, 1001",
    "cpu, 100u, 1",
    "cpu, 1e-999999999, 1",
    "cpu, 0e999999999, 0",
    "cpu, 010, 10000",
    "gpu, 0.25, 250",
    "memory, 1.5Gi, 1610612736",
    "memory, 2G, 2000000000",
    "memory, 129e6, 129000000",
    "memory, 2GB, 2000000000",
    "memory, 2gb, 2000000000",
    "memory, 512 MiB, 536870912",
    "memory, 512mb, 512000000",
    "memory, 512mi, 536870912",
    "memory, 1E, 1000000000000000000",
    "memory, 1E9, 1000000000",
    "memory, 0, 0",
    "memory, 0.1Ki, 103",
    "memory, 9007199254740993, 9007199254740993",
    "licence, 3, 3",
    "licence, 2k, 2000"
  })
  void readsExactlyAndRoundsUp(String resource, String text, long amount) {
    assertThat(Quantities.parse(resource, text)).isEqualTo(amount);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "memory | 512m | INVALID | write 512Mi or 512M",
        "memory | 4000 | INVALID | write 4000Mi or 4000Gi",
        "memory | 1.5 | INVALID | write 1.5Mi or 1.5Gi",
        "memory | 512000 | INVALID | has no unit",
        "cpu | -1 | INVALID | 0 or more",
        "cpu | 2GB | INVALID | like 2 or 500m",
        "cpu | 1,5 | INVALID | like 2 or 500m",
        "cpu | NaN | INVALID | like 2 or 500m",
        "memory | 0x10 | INVALID | like 512Mi",
        "licence | 1.5 | INVALID | whole number",
        "memory | 8Ei | LIMIT | overflows",
        "memory | 1e999999999 | LIMIT | overflows"
      })
  void refuses(String resource, String text, String code, String message) {
    assertThatExceptionOfType(Refusal.class)
        .isThrownBy(() -> Quantities.parse(resource, text))
        .withMessageContaining(message)
        .satisfies(refusal -> assertThat(refusal.code().name()).isEqualTo(code));
  }

  @Test
  void readsBackWhatItWrites() {
    Random random = new Random(1);
    for (int i = 0; i < 2_000; i++) {
      long amount = (random.nextLong() >>> (1 + random.nextInt(63))) & (-1L << random.nextInt(40));
      for (String resource : List.of("cpu", "memory", "licence")) {
        assertThat(Quantities.parse(resource, Quantities.format(resource, amount)))
            .isEqualTo(amount);
      }
    }
  }

  @Test
  void describesInAFixedOrder() {
    assertThat(
            Quantities.describe(Map.of("fpga", 1L, "gpu", 4000L, "memory", 64L << 30, "cpu", 750L)))
        .isEqualTo("750m cpu, 64Gi memory, 4 gpu, 1 fpga");
    assertThat(Quantities.describe(Map.of("memory", 16_658_374_657L))).isEqualTo("15.51Gi memory");
  }
}
