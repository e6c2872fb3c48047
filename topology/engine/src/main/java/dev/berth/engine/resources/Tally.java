package dev.berth.engine.resources;

import java.util.Arrays;
import java.util.Comparator;

/** An amount of each resource, by its index in {@link ResourceNames}. What is not set is 0. */
public final class Tally {
  public static final int CPU = 0;
  public static final int MEMORY = 1;
  public static final int GPU = 2;

  /** How many resources every pool has. Counted resources follow them. */
  public static final int STANDARD = 3;

  public static final Comparator<Tally> SMALLEST_FIRST =
      Comparator.<Tally>comparingLong(tally -> tally.get(GPU))
          .thenComparingLong(tally -> tally.get(CPU))
          .thenComparingLong(tally -> tally.get(MEMORY));

  private long[] amounts = new long[STANDARD];

  public Tally copy() {
    Tally copy = new Tally();
    copy.amounts = amounts.clone();
    return copy;
  }

  public int size() {
    return amounts.length;
  }

  public long get(int resource) {
    return resource < amounts.length ? amounts[resource] : 0;
  }

  public void set(int resource, long amount) {
    grow(resource + 1);
    amounts[resource] = amount;
  }

  /** Adds {@code other} this many times; a negative number subtracts. */
  public Tally add(Tally other, long times) {
    grow(other.amounts.length);
    for (int resource = 0; resource < other.amounts.length; resource++) {
      amounts[resource] += other.amounts[resource] * times;
    }
    return this;
  }

  private void grow(int size) {
    if (amounts.length < size) {
      amounts = Arrays.copyOf(amounts, size);
    }
  }

  /** Lowers each amount to at most the other's. */
  public void lowerTo(Tally other) {
    grow(other.size());
    for (int resource = 0; resource < amounts.length; resource++) {
      amounts[resource] = Math.min(amounts[resource], other.get(resource));
    }
  }

  /** Raises each amount to at least the other's. */
  public void raiseTo(Tally other) {
    grow(other.size());
    for (int resource = 0; resource < amounts.length; resource++) {
      amounts[resource] = Math.max(amounts[resource], other.get(resource));
    }
  }

  /** Whether there is enough of everything that the request asks for. */
  public boolean covers(Tally request) {
    for (int resource = 0; resource < request.amounts.length; resource++) {
      if (request.amounts[resource] > 0 && request.amounts[resource] > get(resource)) {
        return false;
      }
    }
    return true;
  }

  /** The largest part of any resource of {@code whole} that this is. */
  public double dominantShare(Tally whole) {
    double share = 0;
    for (int resource = 0; resource < amounts.length; resource++) {
      if (amounts[resource] > 0 && whole.get(resource) > 0) {
        share = Math.max(share, (double) amounts[resource] / whole.get(resource));
      }
    }
    return share;
  }
}
