package dev.berth.importers;

import dev.berth.schemas.spec.Refusal;
import dev.berth.schemas.spec.Text;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;

/** One property of a Hadoop configuration. {@code raw} keeps the spaces that matter in an ACL. */
record HadoopProperty(String source, int line, String name, String raw) {
  private static final Pattern NUMBER =
      Pattern.compile("-?(\\d{1,15}(\\.\\d{0,20})?|\\.\\d{1,20})");

  String value() {
    return raw.strip();
  }

  /** The items of a list with commas. */
  List<String> values() {
    return Arrays.stream(raw.split(","))
        .map(String::strip)
        .filter(item -> !item.isEmpty())
        .toList();
  }

  boolean is(String word) {
    return value().equalsIgnoreCase(word);
  }

  boolean bool() {
    return switch (value().toLowerCase(Locale.ROOT)) {
      case "true" -> true;
      case "false" -> false;
      default -> throw expected("true or false");
    };
  }

  double number() {
    return number(value());
  }

  /** A part of the value that must be a number. */
  double number(String part) {
    if (!NUMBER.matcher(part).matches()) {
      throw expected("a number");
    }
    return Double.parseDouble(part);
  }

  Refusal expected(String wanted) {
    return refusal("expected " + wanted + ", found " + Text.quote(value()));
  }

  Refusal refusal(String reason) {
    return Refusal.invalid(
        "%s:%s: %s: %s".formatted(source, line, Text.printable(Text.clip(name, 300)), reason));
  }
}
