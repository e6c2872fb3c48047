package dev.berth.benchmarks.core;

import java.util.ArrayList;
import java.util.List;

/** Measurements of one quantity. */
public final class Samples {
  private final List<Double> values = new ArrayList<>();

  public void add(double value) {
    values.add(value);
  }

  public int count() {
    return values.size();
  }

  public double median() {
    return percentile(50);
  }

  /** Interpolates between the two nearest samples. */
  public double percentile(double percent) {
    Miscount.check(!values.isEmpty(), "nothing was measured");
    values.sort(null);
    double rank = (values.size() - 1) * percent / 100;
    double below = values.get((int) rank);
    return below + (values.get((int) Math.ceil(rank)) - below) * (rank - Math.floor(rank));
  }
}
