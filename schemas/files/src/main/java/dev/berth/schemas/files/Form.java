package dev.berth.schemas.files;

import dev.berth.schemas.spec.Codes;
import dev.berth.schemas.spec.Durations;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One way to write a value in a file: how it is read, and how it is printed. */
record Form<T>(Reader<T> reader, Printer<T> printer, @Nullable String ifNull) {
  interface Reader<T> {
    @Nullable T read(Value value);
  }

  /** Gives maps, lists, strings, numbers and booleans, or null to leave the key out. */
  interface Printer<T> {
    @Nullable Object print(T value, boolean withDefaults);
  }

  static final Form<String> TEXT = of(Value::text, text -> text);
  static final Form<List<String>> TEXTS = of(Value::texts, List::copyOf);
  static final Form<Integer> INTEGER = of(Value::integer, number -> number);
  static final Form<Boolean> BOOLEAN = of(Value::bool, truth -> truth);
  static final Form<Long> DURATION = of(Value::durationMs, Durations::format);
  static final Form<Long> DURATION_OR_NEVER =
      new Form<>(Value::durationOrNeverMs, DURATION.printer, "never");

  Form(Reader<T> reader, Printer<T> printer) {
    this(reader, printer, null);
  }

  /** For a value with no keys of its own, and so no defaults inside it. */
  static <T> Form<T> of(Reader<T> reader, Function<T, Object> printer) {
    return new Form<>(reader, (value, withDefaults) -> printer.apply(value));
  }

  static <E extends Enum<E>> Form<E> code(Class<E> type) {
    return of(value -> value.code(type), Codes::of);
  }

  /** A mapping whose keys the user chooses. It is printed in their alphabetical order. */
  static <T> Form<Map<String, T>> mapOf(Form<T> form) {
    return of(
        mapping -> {
          Map<String, T> values = new LinkedHashMap<>();
          mapping.members().forEach((key, value) -> values.put(key, form.reader.read(value)));
          return values;
        },
        values -> {
          Map<String, @Nullable Object> printed = new TreeMap<>();
          values.forEach((key, value) -> printed.put(key, form.print(value, false)));
          return printed;
        });
  }

  /** This form, and shorter ones that {@code other} reads. */
  Form<T> readBy(Reader<T> other) {
    return new Form<>(other, printer, ifNull);
  }

  @Nullable Object print(@Nullable T value, boolean withDefaults) {
    return value == null ? ifNull : printer.print(value, withDefaults);
  }
}
