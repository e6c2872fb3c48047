package dev.berth.engine.queues;

import java.util.ArrayList;
import java.util.List;

/**
 * The children of one queue that have work waiting, the next to be served first. It is a binary
 * heap whose members know their place in it, so a new key costs one sift and no allocation.
 */
final class Siblings<T extends Siblings.Member> {
  /** A queue's keys, kept beside its place so that comparing reads nothing else. */
  static class Member {
    boolean under;
    double key;

    /** The queue's place among all by name, which breaks ties. */
    int byName;

    int place = -1;

    boolean listed() {
      return place >= 0;
    }

    boolean before(Member other) {
      if (under != other.under) {
        return under;
      }
      return key != other.key ? key < other.key : byName < other.byName;
    }
  }

  private final List<T> heap = new ArrayList<>();

  boolean isEmpty() {
    return heap.isEmpty();
  }

  T first() {
    return heap.get(0);
  }

  /** Adds a member, or follows a change of its keys. */
  void put(T member) {
    if (!member.listed()) {
      member.place = heap.size();
      heap.add(member);
    }
    sift(member, member.place);
  }

  void remove(T member) {
    T last = heap.remove(heap.size() - 1);
    if (last != member) {
      sift(last, member.place);
    }
    member.place = -1;
  }

  private void sift(T member, int from) {
    int place = from;
    while (place > 0 && member.before(heap.get((place - 1) / 2))) {
      set(place, heap.get((place - 1) / 2));
      place = (place - 1) / 2;
    }
    for (int child = 2 * place + 1; child < heap.size(); child = 2 * place + 1) {
      if (child + 1 < heap.size() && heap.get(child + 1).before(heap.get(child))) {
        child++;
      }
      if (!heap.get(child).before(member)) {
        break;
      }
      set(place, heap.get(child));
      place = child;
    }
    set(place, member);
  }

  private void set(int place, T member) {
    heap.set(place, member);
    member.place = place;
  }
}
