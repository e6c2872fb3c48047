package dev.berth.engine.resources;

import java.util.Arrays;
import java.util.Map;
import java.util.stream.IntStream;

/** A guarantee or maximum in amounts. It says nothing of the resources that it does not name. */
public final class Bound {
  public static final Bound NONE = new Bound(new Tally(), new int[0]);

  private final Tally amounts;
  private final int[] named;

  /** What rounding a percentage down has cut off, so that a percentage of it rounds only once. */
  private final Tally millionths = new Tally();

  private Bound(Tally amounts, int[] named) {
    this.amounts = amounts;
    this.named = named;
  }

  public static Bound of(Map<String, Long> amounts, ResourceNames names) {
    int[] named = amounts.keySet().stream().mapToInt(names::indexOf).sorted().toArray();
    return new Bound(names.read(amounts), named);
  }

  /** Names every resource of which there is some. */
  public static Bound of(Tally amounts) {
    int[] named = IntStream.range(0, amounts.size()).filter(r -> amounts.get(r) > 0).toArray();
    return new Bound(amounts.copy(), named);
  }

  /** This bound, with {@code fallback} for the resources that it does not name. */
  public Bound orElse(Bound fallback) {
    Tally merged = fallback.amounts.copy();
    for (int resource : named) {
      merged.set(resource, get(resource));
    }
    IntStream both = IntStream.concat(Arrays.stream(named), Arrays.stream(fallback.named));
    Bound bound = new Bound(merged, both.distinct().sorted().toArray());
    bound.millionths.add(millionths, 1);
    return bound;
  }

  public Bound percent(double percent) {
    Bound part = new Bound(new Tally(), named);
    for (int resource : named) {
      // The margin keeps 29% of 100 from coming out as 28.
      double exact = (get(resource) + millionths.get(resource) / 1e6) * percent / 100 + 1e-6;
      part.amounts.set(resource, (long) exact);
      part.millionths.set(resource, (long) (exact % 1 * 1e6));
    }
    return part;
  }

  public boolean isNone() {
    return named.length == 0;
  }

  int[] named() {
    return named;
  }

  public long get(int resource) {
    return amounts.get(resource);
  }

  public Tally amounts() {
    return amounts;
  }

  /** Whether the request asks for any resource that is named here. */
  public boolean concerns(Tally request) {
    for (int resource : named) {
      if (request.get(resource) > 0) {
        return true;
      }
    }
    return false;
  }

  /** Whether the request alone stays within the bound. */
  public boolean holds(Tally request) {
    for (int resource : named) {
      if (request.get(resource) > get(resource)) {
        return false;
      }
    }
    return true;
  }

  /**
   * Whether the request may be added to this use. A resource that it does not ask for is no bar.
   */
  public boolean admits(Tally used, Tally request) {
    for (int resource : named) {
      long asked = request.get(resource);
      if (asked > 0 && asked > get(resource) - used.get(resource)) {
        return false;
      }
    }
    return true;
  }

  /** By how much the request would pass the bound, in the resources that it asks for. */
  public Tally excess(Tally used, Tally request) {
    Tally excess = new Tally();
    for (int resource : named) {
      if (request.get(resource) > 0) {
        excess.set(resource, used.get(resource) + request.get(resource) - get(resource));
      }
    }
    return excess;
  }

  /** The largest ratio of use to bound; infinite if the bound has no amount above zero. */
  public double ratio(Tally used) {
    double ratio = -1;
    for (int resource : named) {
      if (get(resource) > 0) {
        ratio = Math.max(ratio, (double) used.get(resource) / get(resource));
      }
    }
    return ratio < 0 ? Double.POSITIVE_INFINITY : ratio;
  }
}
