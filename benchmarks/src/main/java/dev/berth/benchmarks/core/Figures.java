package dev.berth.benchmarks.core;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.StringJoiner;

/** Prints figures for people as they come, and gathers the keys of the last line. */
public final class Figures {
  private final StringJoiner json = new StringJoiner(",", "{", "}");

  public void show(String what, Samples samples, String unit) {
    System.out.printf(
        "%-44s %10s %s (%s to %s, n=%d)%n",
        what,
        round(samples.median()),
        unit,
        round(samples.percentile(0)),
        round(samples.percentile(100)),
        samples.count());
  }

  public void show(String what, double value, String unit) {
    System.out.printf("%-44s %10s %s%n", what, round(value), unit);
  }

  public void put(String key, double value) {
    json.add('"' + key + "\":" + round(value));
  }

  /** Puts one median divided by another. */
  public void putRatio(String key, Samples ours, Samples theirs) {
    put(key, ours.median() / theirs.median());
  }

  String json() {
    return json.toString();
  }

  private static String round(double value) {
    return Double.isFinite(value)
        ? new BigDecimal(value, new MathContext(4)).stripTrailingZeros().toPlainString()
        : "null";
  }
}
