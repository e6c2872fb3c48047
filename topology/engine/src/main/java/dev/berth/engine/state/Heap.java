package dev.berth.engine.state;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A binary heap by four keys, the least first. New keys cost one sift and no allocation. It orders
 * slots, which are numbers, since with many queues and users each member that a sift touched would
 * be a miss of the cache.
 */
final class Heap<T extends Heap.Element> {
  private static final int KEYS = 4;

  static class Element {
    int slot = -1;

    boolean listed() {
      return slot >= 0;
    }
  }

  // By slot.
  private final List<T> members = new ArrayList<>();
  private long[] keys = new long[KEYS];
  private int[] places = new int[1];

  /** The heap itself: the slot at each place. */
  private int[] slots = new int[1];

  /** Kept at hand, since the way to it leads through three more objects. */
  private @Nullable T first;

  /** A key that sorts as the number does. */
  static long keyOf(double number) {
    long bits = Double.doubleToLongBits(number);
    return bits < 0 ? -(bits & Long.MAX_VALUE) : bits;
  }

  boolean isEmpty() {
    return first == null;
  }

  /** In no order. Do not change the result. */
  List<T> members() {
    return members;
  }

  @Nullable T first() {
    return first;
  }

  /** The first that is accepted. It asks about none below one that is. */
  @Nullable T first(Predicate<T> accept) {
    int best = search(0, -1, accept);
    return best < 0 ? null : members.get(best);
  }

  private int search(int place, int best, Predicate<T> accept) {
    if (place >= members.size() || (best >= 0 && !before(slots[place], best))) {
      return best;
    }
    if (accept.test(members.get(slots[place]))) {
      return slots[place];
    }
    return search(2 * place + 2, search(2 * place + 1, best, accept), accept);
  }

  /** Adds a member, or changes its keys. */
  void put(T member, long key0, long key1, long key2, long key3) {
    if (!member.listed()) {
      add(member);
    }
    int at = member.slot * KEYS;
    keys[at] = key0;
    keys[at + 1] = key1;
    keys[at + 2] = key2;
    keys[at + 3] = key3;
    sift(member.slot, places[member.slot]);
    first = members.get(slots[0]);
  }

  private void add(T member) {
    member.slot = members.size();
    members.add(member);
    if (member.slot == slots.length) {
      keys = Arrays.copyOf(keys, 2 * keys.length);
      places = Arrays.copyOf(places, 2 * places.length);
      slots = Arrays.copyOf(slots, 2 * slots.length);
    }
    set(member.slot, member.slot);
  }

  /** The last place fills the member's place, and the last slot its slot. */
  void remove(T member) {
    int slot = member.slot;
    int last = members.size() - 1;
    T moved = members.remove(last);
    if (places[slot] < last) {
      sift(slots[last], places[slot]);
    }
    if (slot < last) {
      moved.slot = slot;
      members.set(slot, moved);
      System.arraycopy(keys, last * KEYS, keys, slot * KEYS, KEYS);
      set(places[last], slot);
    }
    member.slot = -1;
    first = last == 0 ? null : members.get(slots[0]);
  }

  private boolean before(int slot, int other) {
    for (int key = 0; key < KEYS; key++) {
      if (keys[slot * KEYS + key] != keys[other * KEYS + key]) {
        return keys[slot * KEYS + key] < keys[other * KEYS + key];
      }
    }
    return false;
  }

  private void sift(int slot, int from) {
    int place = from;
    while (place > 0 && before(slot, slots[(place - 1) / 2])) {
      set(place, slots[(place - 1) / 2]);
      place = (place - 1) / 2;
    }
    for (int child = 2 * place + 1; child < members.size(); child = 2 * place + 1) {
      if (child + 1 < members.size() && before(slots[child + 1], slots[child])) {
        child++;
      }
      if (!before(slots[child], slot)) {
        break;
      }
      set(place, slots[child]);
      place = child;
    }
    set(place, slot);
  }

  private void set(int place, int slot) {
    slots[place] = slot;
    places[slot] = place;
  }
}
