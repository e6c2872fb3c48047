package dev.berth.schemas.spec;

import java.util.BitSet;
import java.util.PrimitiveIterator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A mutable set of instance ids, written like {@code 0,3-5}. An id costs one bit. */
public final class IdSet implements Iterable<Integer> {
  private static final int MAX_ID = 999_999;

  private final BitSet bits = new BitSet();
  private int size;

  /** No id is below this, so taking ids in order never scans the same bits twice. */
  private int floor;

  /** The ids from {@code from} up to but not including {@code to}. */
  public static IdSet range(int from, int to) {
    IdSet ids = new IdSet();
    ids.bits.set(from, to);
    ids.size = to - from;
    return ids;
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
      ids.bits.set(first, last + 1);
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

  public IdSet copy() {
    return new IdSet().addAll(this);
  }

  public int size() {
    return size;
  }

  public boolean isEmpty() {
    return size == 0;
  }

  public boolean contains(int id) {
    return bits.get(id);
  }

  /** The lowest id, or -1. */
  public int first() {
    int first = bits.nextSetBit(floor);
    floor = Math.max(first, 0);
    return first;
  }

  /** The lowest id that is at least {@code from}, or -1. */
  public int next(int from) {
    return bits.nextSetBit(from);
  }

  /** One more than the highest id. */
  public int end() {
    return bits.length();
  }

  public void set(int id, boolean present) {
    if (bits.get(id) != present) {
      bits.set(id, present);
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

  public IdSet addAll(IdSet other) {
    bits.or(other.bits);
    return recount();
  }

  public IdSet removeAll(IdSet other) {
    bits.andNot(other.bits);
    return recount();
  }

  public IdSet retainAll(IdSet other) {
    bits.and(other.bits);
    return recount();
  }

  private IdSet recount() {
    size = bits.cardinality();
    floor = 0;
    return this;
  }

  /** How many runs of consecutive ids there are. */
  public int ranges() {
    int ranges = 0;
    for (int id = first(); id >= 0; id = next(bits.nextClearBit(id))) {
      ranges++;
    }
    return ranges;
  }

  public IntStream stream() {
    return bits.stream();
  }

  @Override
  public PrimitiveIterator.OfInt iterator() {
    return stream().iterator();
  }

  /** The first {@code maxRanges} ranges as text. */
  public String format(int maxRanges) {
    StringBuilder text = new StringBuilder();
    int ranges = 0;
    for (int id = first(); id >= 0 && ranges < maxRanges; ranges++) {
      int end = bits.nextClearBit(id);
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
    return other instanceof IdSet ids && bits.equals(ids.bits);
  }

  @Override
  public int hashCode() {
    return bits.hashCode();
  }
}
