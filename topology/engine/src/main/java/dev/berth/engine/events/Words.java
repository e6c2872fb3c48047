package dev.berth.engine.events;

import dev.berth.schemas.spec.Durations;
import dev.berth.schemas.spec.Ids;
import dev.berth.schemas.spec.Quantities;
import java.util.Collection;
import java.util.Map;
import java.util.stream.Collectors;

/** Pieces of messages. */
public final class Words {
  /** No set of ids in a record has more ranges than this, so that the record stays small. */
  public static final int MAX_RANGES = 10_000;

  private Words() {}

  public static String count(long count, String noun) {
    return count + " " + noun + (count == 1 ? "" : "s");
  }

  /** Such as "instances 0,3-5". */
  public static String instances(Ids ids) {
    String some = ids.format(10);
    return (ids.size() == 1 ? "instance " : "instances ")
        + some
        + (ids.ranges() > 10 ? ",..." : "");
  }

  /** The first few, with a count of the rest. */
  public static String some(Collection<String> names, int atMost) {
    String listed = names.stream().limit(atMost).collect(Collectors.joining(", "));
    return names.size() > atMost ? listed + " and " + (names.size() - atMost) + " more" : listed;
  }

  public static String ordinal(int number) {
    int last = number / 10 % 10 == 1 ? 0 : number % 10;
    return number + (last == 1 ? "st" : last == 2 ? "nd" : last == 3 ? "rd" : "th");
  }

  /** A span in whole seconds, rounded up. */
  public static String span(long spanMs) {
    return Durations.format((Math.max(0, spanMs) + 999) / 1000 * 1000);
  }

  public static String amounts(Map<String, Long> amounts) {
    return amounts.isEmpty() ? "nothing" : Quantities.describe(amounts);
  }
}
