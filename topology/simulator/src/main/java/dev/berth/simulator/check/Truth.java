package dev.berth.simulator.check;

import java.util.Collection;
import java.util.function.Function;

/** An answer that may be open, where the rules allow the engine more than one choice. */
enum Truth {
  NO,
  MAYBE,
  YES;

  static Truth of(boolean certain) {
    return certain ? YES : NO;
  }

  /** The answer that all the possibilities agree on, if they do. */
  static <T> Truth whichever(Collection<T> possibilities, Function<T, Truth> question) {
    return possibilities.stream().map(question).reduce((a, b) -> a == b ? a : MAYBE).orElse(MAYBE);
  }

  Truth or(Truth other) {
    return compareTo(other) > 0 ? this : other;
  }

  Truth and(Truth other) {
    return compareTo(other) < 0 ? this : other;
  }

  Truth not() {
    return this == MAYBE ? MAYBE : of(this == NO);
  }
}
