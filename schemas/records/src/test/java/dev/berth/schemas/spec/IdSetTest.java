package dev.berth.schemas.spec;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.BitSet;
import java.util.Random;
import org.junit.jupiter.api.Test;

class IdSetTest {
  private static final int IDS = 140;

  @Test
  void rangesAreWrittenWholeAcrossTheFirstWord() {
    assertThat(IdSet.range(60, 70)).hasToString("60-69");
    assertThat(IdSet.range(0, 64)).hasToString("0-63");
    assertThat(IdSet.parse("64,0,62-63,66").ranges()).isEqualTo(3);
  }

  @Test
  void itAgreesWithABitSetThroughAnyChanges() {
    Random random = new Random(1);
    IdSet ids = new IdSet();
    BitSet bits = new BitSet();
    for (int step = 0; step < 5_000; step++) {
      change(ids, bits, random);

      int id = random.nextInt(IDS);
      assertThat(ids.stream().toArray()).isEqualTo(bits.stream().toArray());
      assertThat(ids.size()).isEqualTo(bits.cardinality());
      assertThat(ids.end()).isEqualTo(bits.length());
      assertThat(ids.contains(id)).isEqualTo(bits.get(id));
      assertThat(ids.next(id)).isEqualTo(bits.nextSetBit(id));
      assertThat(IdSet.parse(ids.toString())).isEqualTo(ids).hasSameHashCodeAs(ids);
    }
    assertThat(new IdSet().end()).isZero();
  }

  private static void change(IdSet ids, BitSet bits, Random random) {
    int from = random.nextInt(IDS);
    int to = from + random.nextInt(IDS - from + 1);
    BitSet range = new BitSet();
    range.set(from, to);
    switch (random.nextInt(8)) {
      case 0 -> {
        ids.addAll(IdSet.range(from, to));
        bits.or(range);
      }
      case 1 -> {
        ids.removeAll(IdSet.range(from, to));
        bits.andNot(range);
      }
      case 2 -> {
        ids.retainAll(IdSet.range(from, to));
        bits.and(range);
      }
      case 3 -> {
        if (from == to) {
          ids.clear();
          bits.clear();
        }
      }
      default -> {
        ids.set(from, to % 2 == 0);
        bits.set(from, to % 2 == 0);
      }
    }
  }
}
