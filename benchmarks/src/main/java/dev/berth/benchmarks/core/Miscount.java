package dev.berth.benchmarks.core;

/** What was timed is not the work that was asked for, so the figure is worthless. */
public final class Miscount extends RuntimeException {
  private static final long serialVersionUID = 1;

  public Miscount(String message) {
    super(message);
  }

  public static void check(boolean holds, String otherwise) {
    if (!holds) {
      throw new Miscount(otherwise);
    }
  }

  public static void expect(String what, long expected, long found) {
    if (expected != found) {
      throw new Miscount("expected %d %s, found %d".formatted(expected, what, found));
    }
  }
}
