package dev.berth.schemas.spec;

import java.util.Collections;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;

/** The signals that {@code warn} may name. */
public final class Signals {
  /** With their numbers on Linux. */
  public static final SortedMap<String, Integer> NUMBERS =
      Collections.unmodifiableSortedMap(
          new TreeMap<>(
              Map.of(
                  "HUP", 1, "INT", 2, "QUIT", 3, "USR1", 10, "USR2", 12, "ALRM", 14, "TERM", 15,
                  "URG", 23, "XCPU", 24, "WINCH", 28)));

  private Signals() {}
}
