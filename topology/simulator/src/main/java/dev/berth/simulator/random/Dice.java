package dev.berth.simulator.random;

import java.util.List;
import java.util.SplittableRandom;

/** Seeded choices. The same seed gives the same history on every machine. */
final class Dice {
  private final SplittableRandom random;

  Dice(long seed) {
    random = new SplittableRandom(seed);
  }

  boolean chance(int percent) {
    return random.nextInt(100) < percent;
  }

  /** Both ends are included. */
  int between(int least, int most) {
    return least + random.nextInt(most - least + 1);
  }

  <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  /** One of the words, which blanks separate. A word that is repeated is the more likely. */
  String word(String words) {
    return pick(List.of(words.split(" ")));
  }
}
