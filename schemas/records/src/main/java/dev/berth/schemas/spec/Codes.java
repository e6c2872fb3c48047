package dev.berth.schemas.spec;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** The spelling of enums in files, JSON and messages: NO_ROOM is {@code no-room}. */
public final class Codes {
  private Codes() {}

  public static String of(Enum<?> value) {
    return ofSymbol(value.name());
  }

  public static String ofSymbol(String symbol) {
    return symbol.toLowerCase(Locale.ROOT).replace('_', '-');
  }

  /** The constant with this code. UNKNOWN only stands in for a newer writer's, and is refused. */
  public static <E extends Enum<E>> E parse(Class<E> type, String code) {
    for (E value : type.getEnumConstants()) {
      if (!isUnknown(value) && of(value).equals(code)) {
        return value;
      }
    }
    throw Refusal.invalid("expected " + choices(type) + ", found " + Text.quote(code));
  }

  static boolean isUnknown(Enum<?> value) {
    return value.name().equals("UNKNOWN");
  }

  /** Such as {@code skip, replace or allow}. */
  static String choices(Class<? extends Enum<?>> type) {
    List<String> codes = new ArrayList<>();
    for (Enum<?> value : type.getEnumConstants()) {
      if (!isUnknown(value)) {
        codes.add(of(value));
      }
    }
    String last = codes.remove(codes.size() - 1);
    return codes.isEmpty() ? last : String.join(", ", codes) + " or " + last;
  }
}
