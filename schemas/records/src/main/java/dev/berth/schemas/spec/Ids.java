package dev.berth.schemas.spec;

import java.util.stream.IntStream;

/** A set of instance ids that its holder can only read. It is written like {@code 0,3-5}. */
public sealed interface Ids extends Iterable<Integer> permits IdSet {
  IdSet copy();

  int size();

  boolean isEmpty();

  boolean contains(int id);

  /** The lowest id, or -1. */
  int first();

  /** The lowest id that is at least {@code from}, or -1. */
  int next(int from);

  /** One more than the highest id. */
  int end();

  /** How many runs of consecutive ids there are. */
  int ranges();

  IntStream stream();

  /** The first {@code maxRanges} ranges as text. */
  String format(int maxRanges);
}
