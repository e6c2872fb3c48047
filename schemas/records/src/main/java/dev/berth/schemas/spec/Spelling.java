package dev.berth.schemas.spec;

import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;

/** Finds the key that the writer of an unknown one probably meant. */
public final class Spelling {
  private static final int COMPARED_CHARS = 40;

  private Spelling() {}

  public static String unknownKey(String key, Collection<String> known) {
    String written = Text.clip(key, COMPARED_CHARS).toLowerCase(Locale.ROOT);
    Comparator<String> byDistance =
        Comparator.comparingInt(name -> distance(written, name.toLowerCase(Locale.ROOT)));
    return "unknown key "
        + Text.quote(key)
        + known.stream()
            .min(byDistance.thenComparing(Comparator.naturalOrder()))
            .map(nearest -> "; the nearest known key is \"" + nearest + "\"")
            .orElse("");
  }

  /** The share of letters, in thousandths, that are not in a common subsequence. */
  private static int distance(String a, String b) {
    int[][] common = new int[a.length() + 1][b.length() + 1];
    for (int i = 1; i <= a.length(); i++) {
      for (int j = 1; j <= b.length(); j++) {
        common[i][j] =
            a.charAt(i - 1) == b.charAt(j - 1)
                ? common[i - 1][j - 1] + 1
                : Math.max(common[i - 1][j], common[i][j - 1]);
      }
    }
    int length = a.length() + b.length();
    return 1000 * (length - 2 * common[a.length()][b.length()]) / length;
  }
}
