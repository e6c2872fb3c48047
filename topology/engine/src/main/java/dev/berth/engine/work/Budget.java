package dev.berth.engine.work;

/** What is left of one step, so that no transaction grows too long or too large. */
public final class Budget {
  private final int whole;
  private final int bytesPerTransition;
  private int left;

  public Budget(Bounds bounds, Bound size) {
    whole = bounds.of(size);
    bytesPerTransition = bounds.of(Bound.BYTES_PER_TRANSITION);
  }

  public void refill() {
    left = whole;
  }

  public boolean anyLeft() {
    return left > 0;
  }

  public int spent() {
    return whole - left;
  }

  public void spend(long transitions) {
    left = (int) (left - transitions);
  }

  public void spendBytes(long bytes) {
    spend(bytes / bytesPerTransition);
  }
}
