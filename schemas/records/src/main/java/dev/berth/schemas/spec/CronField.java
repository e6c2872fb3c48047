package dev.berth.schemas.spec;

import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The five fields of a crontab line, in their order. */
enum CronField {
  MINUTE(0, 59, ""),
  HOUR(0, 23, ""),
  DAY(1, 31, ""),
  MONTH(1, 12, "jan feb mar apr may jun jul aug sep oct nov dec"),
  /** Sunday is both 0 and 7. */
  WEEKDAY(0, 7, "sun mon tue wed thu fri sat");

  /**
   * Beyond crontab, {@code /5} is a step from the least and {@code 10/5} one from 10. A stored
   * schedule may also have a plus sign, or a slash after its step.
   */
  private static final Pattern RANGE =
      Pattern.compile(
          "(?:\\*|(?=/)|(?<from>#)(?:-(?<to>#))?)(?:/(?<step>%)/?)?"
              .replace("#", "%|[a-z]+")
              .replace("%", "\\+?0*\\d{1,9}"));

  private final int least;
  private final int most;
  private final String names;

  CronField(int least, int most, String names) {
    this.least = least;
    this.most = most;
    this.names = names;
  }

  /** A bit for each value that a list like {@code 1,10-20/5} matches. The text is in lower case. */
  long parse(String list) {
    long values = 0;
    for (String part : list.split(",", -1)) {
      Matcher range = RANGE.matcher(part);
      if (!range.matches()) {
        throw refusal(part);
      }
      String first = range.group("from");
      String last = range.group("to");
      String step = range.group("step");
      int from = first == null ? least : value(first);
      int to = last != null ? value(last) : first == null || step != null ? most : from;
      if (this == WEEKDAY && last != null) {
        from = from == 7 && to != 7 ? 0 : from;
        to = to == 0 && from != 0 ? 7 : to;
      }
      int by = step == null ? 1 : Integer.parseInt(step);
      if (from < least || to > most || from > to || by == 0) {
        throw refusal(part);
      }
      for (int value = from; value <= to; value += by) {
        values |= 1L << (this == WEEKDAY ? value % 7 : value);
      }
    }
    return values;
  }

  /** Below the least if it is no name of this field. */
  private int value(String word) {
    return !Character.isLetter(word.charAt(0))
        ? Integer.parseInt(word)
        : least + List.of(names.split(" ", -1)).indexOf(word);
  }

  private Refusal refusal(String part) {
    return Expect.invalid(
        "schedule",
        "expected the %s as *, a value from %s to %s or a rising range, with any step above 0, found %s"
            .formatted(Codes.of(this), least, most, Text.quote(part)));
  }
}
