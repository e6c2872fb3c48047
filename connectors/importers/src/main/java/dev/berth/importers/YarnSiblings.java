package dev.berth.importers;

import dev.berth.importers.YarnCapacity.Absolute;
import dev.berth.importers.YarnCapacity.Percent;
import dev.berth.importers.YarnCapacity.Weight;
import java.util.Collection;
import java.util.Map;

/** The capacities of the children of one YARN queue, which are only understood together. */
final class YarnSiblings {
  /** Three queues of 33.34 pass in YARN. */
  private static final double MOST_PERCENT = 100.05;

  /** A queue with no capacity borrows last, but a weight cannot be 0. */
  private static final double LEAST_WEIGHT = 0.001;

  private double percents;
  private double weights;
  private double memory;
  private final int count;

  YarnSiblings(Collection<YarnCapacity> capacities, HadoopProperty list, Warnings warnings) {
    this.count = capacities.size();
    boolean absolutes = false;
    for (YarnCapacity capacity : capacities) {
      if (capacity instanceof Percent percent) {
        percents += percent.percent();
      } else if (capacity instanceof Weight weight) {
        weights += weight.weight();
      } else {
        absolutes = true;
        memory += size(((Absolute) capacity).amounts());
      }
    }
    if (percents > MOST_PERCENT) {
      throw list.refusal(
          "their capacities add up to " + Math.round(percents * 100) / 100.0 + ", more than 100");
    }
    if (absolutes && percents + weights > 0) {
      warnings.add(
          list.line(),
          list.name()
              + ": percentages beside amounts are of what the amounts leave in YARN, and of the"
              + " whole in Berth; lower them");
    }
  }

  /** A percentage or amounts. Weights divide what percentages leave. */
  YarnCapacity guarantee(YarnCapacity capacity) {
    if (capacity instanceof Weight weight) {
      double left = Math.max(0, 100 - percents);
      return new Percent(weights == 0 ? 0 : left * weight.weight() / weights);
    }
    return capacity instanceof Percent percent && percents > 100
        ? new Percent(percent.percent() * 100 / percents)
        : capacity;
  }

  /** YARN lends idle room in proportion to capacity, which in Berth is the job of the weight. */
  double weight(YarnCapacity capacity) {
    if (count == 1) {
      return 1;
    }
    double weight =
        guarantee(capacity) instanceof Percent percent
            ? percent.percent()
            : 100 * size(((Absolute) capacity).amounts()) / Math.max(memory, 1);
    return Math.max(LEAST_WEIGHT, Math.round(weight * 1000) / 1000.0);
  }

  /** YARN compares queues by memory unless told otherwise. */
  private static double size(Map<String, Long> amounts) {
    return amounts.getOrDefault("memory", amounts.getOrDefault("cpu", 0L));
  }
}
