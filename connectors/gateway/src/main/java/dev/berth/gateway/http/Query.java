package dev.berth.gateway.http;

import dev.berth.schemas.spec.Codes;
import dev.berth.schemas.spec.Refusal;
import dev.berth.schemas.spec.Text;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A request's query parameters. A misspelt {@code dryRun} must not run, so none is ignored. */
public final class Query {
  private static final int DEFAULT_LIMIT = 100;
  private static final int MAX_LIMIT = 1_000;
  private static final String REPEATABLE = "label";

  private final Map<String, List<String>> values;

  Query(Map<String, List<String>> values, List<String> known) {
    this.values = values;
    values.forEach(
        (name, given) -> {
          if (name.isEmpty()) {
            return;
          }
          if (!known.contains(name)) {
            String expected = known.isEmpty() ? "no parameter" : String.join(", ", known);
            throw Refusal.invalid(
                "expected %s in the query, found %s".formatted(expected, Text.quote(name)));
          }
          if (given.isEmpty() || (given.size() > 1 && !name.equals(REPEATABLE))) {
            throw Refusal.invalid("expected one well-encoded value for " + name + " in the query");
          }
        });
  }

  public @Nullable String text(String name) {
    List<String> given = values.get(name);
    return given == null ? null : given.get(0);
  }

  public List<String> texts(String name) {
    return values.getOrDefault(name, List.of());
  }

  public String text(String name, String absent) {
    String text = text(name);
    return text == null ? absent : text;
  }

  /** True for {@code name=true} and for a bare {@code name}. */
  public boolean flag(String name) {
    return switch (text(name, "false")) {
      case "true", "" -> true;
      case "false" -> false;
      default -> throw expected("true or false", name, text(name, ""));
    };
  }

  public @Nullable Long number(String name) {
    String text = text(name);
    return text == null ? null : wholeNumber(name, text, 0, Long.MAX_VALUE - 1);
  }

  public long number(String name, long absent) {
    Long number = number(name);
    return number == null ? absent : number;
  }

  public @Nullable Integer count(String name) {
    String text = text(name);
    return text == null ? null : (int) wholeNumber(name, text, 0, Integer.MAX_VALUE);
  }

  /** How many items a page may have. */
  public int limit() {
    String text = text("limit");
    return text == null ? DEFAULT_LIMIT : (int) wholeNumber("limit", text, 1, MAX_LIMIT);
  }

  /** The codes given with commas between them; all of the type's if there are none. */
  public <E extends Enum<E>> Set<E> codes(String name, Class<E> type) {
    String text = text(name, "");
    if (text.isEmpty()) {
      return EnumSet.allOf(type);
    }
    Set<E> codes = EnumSet.noneOf(type);
    for (String code : text.split(",", -1)) {
      codes.add(Codes.parse(type, code.strip()));
    }
    return codes;
  }

  public static long wholeNumber(String name, String text, long min, long max) {
    if (text.matches("\\d{1,18}")) {
      long number = Long.parseLong(text);
      if (number >= min && number <= max) {
        return number;
      }
    }
    String upTo = max <= Integer.MAX_VALUE ? " to " + max : "";
    throw expected("a whole number from " + min + upTo, name, text);
  }

  private static Refusal expected(String what, String name, String found) {
    return Refusal.invalid("expected %s for %s, found %s".formatted(what, name, Text.quote(found)));
  }
}
