package dev.berth.engine.resources;

import java.util.Comparator;
import java.util.List;

/**
 * An amount of each resource, by its index in {@link ResourceNames}. What is not set is 0. Whoever
 * holds this type can only read it.
 */
public sealed class Resources permits MutableResources {
  public static final int CPU = 0;
  public static final int MEMORY = 1;
  public static final int GPU = 2;

  /** How many resources every pool has. Counted resources follow them. */
  private static final int STANDARD = 3;

  public static final Resources NONE = new Resources(new long[STANDARD]);

  public static final Comparator<Resources> SMALLEST_FIRST =
      Comparator.<Resources>comparingLong(resources -> resources.get(GPU))
          .thenComparingLong(resources -> resources.get(CPU))
          .thenComparingLong(resources -> resources.get(MEMORY));

  long[] amounts;

  List<Integer> ports = List.of();

  Resources(long[] amounts) {
    this.amounts = amounts;
  }

  public final MutableResources copy() {
    return new MutableResources(amounts.clone());
  }

  /** The fixed ports that a request needs of its node. No copy or sum has them. */
  public final List<Integer> ports() {
    return ports;
  }

  public final Resources withPorts(List<Integer> fixed) {
    Resources request = new Resources(amounts.clone());
    request.ports = List.copyOf(fixed);
    return request;
  }

  public final Resources times(long count) {
    return new MutableResources().add(this, count);
  }

  public final int size() {
    return amounts.length;
  }

  public final long get(int resource) {
    return resource < amounts.length ? amounts[resource] : 0;
  }

  /** Whether there is enough of everything that the request asks for. */
  public final boolean covers(Resources request) {
    for (int resource = 0; resource < request.amounts.length; resource++) {
      if (request.amounts[resource] > 0 && request.amounts[resource] > get(resource)) {
        return false;
      }
    }
    return true;
  }

  /** The largest part of any resource of {@code whole} that this is. */
  public final double dominantShare(Resources whole) {
    double share = 0;
    for (int resource = 0; resource < amounts.length; resource++) {
      if (amounts[resource] > 0 && whole.get(resource) > 0) {
        share = Math.max(share, (double) amounts[resource] / whole.get(resource));
      }
    }
    return share;
  }
}
