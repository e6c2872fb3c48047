package dev.berth.simulator.random;

import dev.berth.simulator.scenario.Runner;
import dev.berth.simulator.scenario.ScenarioFailure;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntConsumer;
import java.util.function.LongFunction;
import java.util.stream.LongStream;

/** Runs random histories on every core, in search of one that breaks a rule. */
public final class Search {
  /** Keeps the cores on neighbouring seeds, so that an early failure ends the search early. */
  private static final int SEEDS_AT_A_TIME = 100;

  /** A failing history, shrunk, and what it breaks. */
  public record Finding(History history, ScenarioFailure failure) {
    /** A scenario file that fails the same way. */
    public String text() {
      return history.text() + "# " + failure.getMessage().replace("\n", "\n# ") + "\n";
    }
  }

  private Search() {}

  /** The lowest failing seed's finding. {@code progress} is told how many histories have run. */
  public static Optional<Finding> run(
      Runner runner,
      long firstSeed,
      int count,
      LongFunction<Profile> profile,
      IntConsumer progress) {
    AtomicInteger done = new AtomicInteger();
    for (int from = 0; from < count; from += Math.min(SEEDS_AT_A_TIME, count - from)) {
      Optional<Finding> found =
          LongStream.range(from, from + Math.min(SEEDS_AT_A_TIME, count - from))
              .parallel()
              .map(index -> firstSeed + index)
              .mapToObj(seed -> History.of(seed, profile.apply(seed)))
              .flatMap(
                  history -> {
                    ScenarioFailure failure = history.run(runner);
                    progress.accept(done.incrementAndGet());
                    return Optional.ofNullable(failure).map(f -> new Finding(history, f)).stream();
                  })
              .findFirst();
      if (found.isPresent()) {
        History least = found.get().history.shrink(runner, found.get().failure.kind());
        return Optional.of(new Finding(least, Objects.requireNonNull(least.run(runner))));
      }
    }
    return Optional.empty();
  }
}
