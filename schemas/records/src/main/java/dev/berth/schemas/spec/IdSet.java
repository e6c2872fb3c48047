package dev.berth.schemas.spec;

import java.util.BitSet;
import java.util.PrimitiveIterator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A mutable set of instance ids. An id costs one bit. Each job has several sets and most jobs are
 * small, so the first 64 bits need no object of their own.
 */
public final class IdSet implements Ids {
  private static final int MAX_ID = 999_999;
  private static final int LOW = Long.SIZE;

  /** Shared, and never changed. */
  private static final BitSet NONE = new BitSet(0);

  private long low;

  /** The ids from {@link #LOW} on. */
  private BitSet high = NONE;

  private int size;

  /** No id is below this, so taking ids in order never scans the same bits twice. */
  private int floor;

  /** The ids from {@code from} up to but not including {@code to}. */
  public static IdSet range(int from, int to) {
    IdSet ids = new IdSet();
    ids.setRange(from, to);
    return ids.recount();
  }

  /** Reads the form that {@link #toString} writes, or throws a {@link Refusal}. */
  public static IdSet parse(String text) {
    IdSet ids = new IdSet();
    if (text.isBlank()) {
      return ids;
    }
    for (String part : text.split(",", -1)) {
      int dash = part.indexOf('-');
      int first = id(dash < 0 ? part : part.substring(0, dash), part);
      int last = dash < 0 ? first : id(part.substring(dash + 1), part);
      if (last < first) {
        throw Refusal.invalid("expected a range from low to high, found " + first + "-" + last);
      }
      ids.setRange(first, last + 1);
    }
    ids.recount();
    return ids;
  }

  private static int id(String text, String part) {
    String digits = text.strip();
    if (!digits.isEmpty()
        && digits.length() <= 9
        && digits.chars().allMatch(c -> c >= '0' && c <= '9')
        && Integer.parseInt(digits) <= MAX_ID) {
      return Integer.parseInt(digits);
    }
    throw Refusal.invalid(
        "expected ids from 0 to %d like 0,3-5, found \"%.40s\"".formatted(MAX_ID, part));
  }

  private void setRange(int from, int to) {
    low |= below(to) & ~below(from);
    if (to > LOW) {
      ownHigh().set(Math.max(from, LOW), to);
    }
  }

  /** The bits of {@link #low} that stand for lesser ids. */
  private static long below(int id) {
    return id >= LOW ? -1 : (1L << id) - 1;
  }

  @SuppressWarnings("ReferenceEquality") // an equal set of its own may be changed
  private BitSet ownHigh() {
    if (high == NONE) {
      high = new BitSet();
    }
    return high;
  }

  @Override
  public IdSet copy() {
    return new IdSet().addAll(this);
  }

  @Override
  public int size() {
    return size;
  }

  @Override
  public boolean isEmpty() {
    return size == 0;
  }

  @Override
  public boolean contains(int id) {
    return (id >= 0 && id < LOW) ? ((low >>> id) & 1) != 0 : high.get(id);
  }

  @Override
  public int first() {
    int first = next(floor);
    floor = Math.max(first, 0);
    return first;
  }

  @Override
  public int next(int from) {
    long rest = low & ~below(from);
    return rest != 0 ? Long.numberOfTrailingZeros(rest) : high.nextSetBit(from);
  }

  /** The lowest number from {@code from} on that is not in the set. */
  private int nextGap(int from) {
    long rest = ~low & ~below(from);
    return rest != 0 ? Long.numberOfTrailingZeros(rest) : high.nextClearBit(Math.max(from, LOW));
  }

  @Override
  public int end() {
    return high.isEmpty() ? LOW - Long.numberOfLeadingZeros(low) : high.length();
  }

  public void set(int id, boolean present) {
    if (contains(id) != present) {
      if (id < LOW) {
        low ^= 1L << id;
      } else {
        ownHigh().flip(id);
      }
      size += present ? 1 : -1;
      floor = Math.min(floor, id);
    }
  }

  public void add(int id) {
    set(id, true);
  }

  public void remove(int id) {
    set(id, false);
  }

  public void clear() {
    low = 0;
    high = NONE;
    size = 0;
  }

  public IdSet addAll(Ids ids) {
    IdSet other = (IdSet) ids;
    low |= other.low;
    if (!other.high.isEmpty()) {
      ownHigh().or(other.high);
    }
    return recount();
  }

  public IdSet removeAll(Ids ids) {
    IdSet other = (IdSet) ids;
    low &= ~other.low;
    if (!high.isEmpty()) {
      high.andNot(other.high);
    }
    return recount();
  }

  public IdSet retainAll(Ids ids) {
    IdSet other = (IdSet) ids;
    low &= other.low;
    if (!high.isEmpty()) {
      high.and(other.high);
    }
    return recount();
  }

  private IdSet recount() {
    size = Long.bitCount(low) + high.cardinality();
    floor = 0;
    return this;
  }

  @Override
  public int ranges() {
    int ranges = 0;
    for (int id = first(); id >= 0; id = next(nextGap(id))) {
      ranges++;
    }
    return ranges;
  }

  @Override
  public IntStream stream() {
    return IntStream.iterate(first(), id -> id >= 0, id -> next(id + 1));
  }

  @Override
  public PrimitiveIterator.OfInt iterator() {
    return stream().iterator();
  }

  @Override
  public String format(int maxRanges) {
    StringBuilder text = new StringBuilder();
    int ranges = 0;
    for (int id = first(); id >= 0 && ranges < maxRanges; ranges++) {
      int end = nextGap(id);
      text.append(ranges == 0 ? "" : ",").append(id);
      if (end - id > 1) {
        text.append('-').append(end - 1);
      }
      id = next(end);
    }
    return text.toString();
  }

  @Override
  public String toString() {
    return format(Integer.MAX_VALUE);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof IdSet ids && low == ids.low && high.equals(ids.high);
  }

  @Override
  public int hashCode() {
    return 31 * Long.hashCode(low) + high.hashCode();
  }
}
