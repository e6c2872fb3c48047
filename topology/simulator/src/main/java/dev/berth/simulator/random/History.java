package dev.berth.simulator.random;

import dev.berth.schemas.files.Source;
import dev.berth.schemas.spec.Codes;
import dev.berth.schemas.spec.Refusal;
import dev.berth.simulator.scenario.Runner;
import dev.berth.simulator.scenario.Scenario;
import dev.berth.simulator.scenario.ScenarioFailure;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A random history. It is run from the text of its scenario file, so the file that a failure prints
 * is exactly what failed.
 */
public record History(long seed, Profile profile, String pool, List<String> steps) {
  public static History of(long seed, Profile profile) {
    return Generator.history(seed, profile);
  }

  /** Every other round of the profiles has tiny bounds, which its few jobs and nodes can reach. */
  private boolean hasTinyBounds() {
    return Math.floorDiv(seed, Profile.values().length) % 2 != 0;
  }

  public String text() {
    StringBuilder text = new StringBuilder();
    text.append("# Seed ").append(seed).append(" of the profile ").append(Codes.of(profile));
    text.append(".\ncheck: true\n").append(hasTinyBounds() ? "bounds: tiny\n" : "");
    text.append("pool: ").append(pool).append("\nsteps:\n");
    steps.forEach(step -> text.append("  - ").append(step).append('\n'));
    return text.toString();
  }

  /** Null if every check holds. */
  public @Nullable ScenarioFailure run(Runner runner) {
    try {
      runner.run(Scenario.read(new Source("seed-" + seed + ".yaml", text())));
      return null;
    } catch (ScenarioFailure failure) {
      return failure;
    }
  }

  /** Leaves out steps, many at a time and then singly, for as long as the same rule breaks. */
  public History shrink(Runner runner, String kind) {
    History least = this;
    for (int size = steps.size() / 2; size > 0; ) {
      History before = least;
      for (int from = least.steps.size() - size; from >= 0; from -= size) {
        History shorter = least.without(from, from + size);
        least = shorter.breaks(runner, kind) ? shorter : least;
      }
      size = size == 1 && !least.equals(before) ? 1 : size / 2;
    }
    return least;
  }

  private History without(int from, int to) {
    List<String> fewer = new ArrayList<>(steps);
    fewer.subList(from, to).clear();
    return new History(seed, profile, pool, fewer);
  }

  private boolean breaks(Runner runner, String kind) {
    try {
      ScenarioFailure failure = run(runner);
      return failure != null && failure.kind().equals(kind);
    } catch (Refusal namesNodeThatNoLongerJoins) {
      return false;
    }
  }
}
