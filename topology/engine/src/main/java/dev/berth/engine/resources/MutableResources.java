package dev.berth.engine.resources;

import java.util.Arrays;

/** Amounts that their holder may change. */
public final class MutableResources extends Resources {
  public MutableResources() {
    this(NONE.amounts.clone());
  }

  MutableResources(long[] amounts) {
    super(amounts);
  }

  public void set(int resource, long amount) {
    grow(resource + 1);
    amounts[resource] = amount;
  }

  /** Adds {@code other} this many times; a negative number subtracts. */
  public MutableResources add(Resources other, long times) {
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
  public void lowerTo(Resources other) {
    grow(other.size());
    for (int resource = 0; resource < amounts.length; resource++) {
      amounts[resource] = Math.min(amounts[resource], other.get(resource));
    }
  }

  /** Raises each amount to at least the other's. */
  public MutableResources raiseTo(Resources other) {
    grow(other.size());
    for (int resource = 0; resource < amounts.length; resource++) {
      amounts[resource] = Math.max(amounts[resource], other.get(resource));
    }
    return this;
  }
}
