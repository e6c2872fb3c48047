package dev.berth.schemas.files;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The keys of one mapping in a file, each tied to a part of a record. They are read and printed in
 * the order in which they were added. The record's schema owns the defaults.
 */
final class KeyTable<R> {
  interface Getter<R, T> {
    @Nullable T get(R record);
  }

  private record Key<R>(BiConsumer<R, Value> reader, Form.Printer<R> printer) {}

  private final Supplier<R> blank;
  private final R defaults;
  private final Map<String, Key<R>> keys = new LinkedHashMap<>();

  /** {@code blank} makes the record of a mapping with no keys. */
  KeyTable(Supplier<R> blank) {
    this.blank = blank;
    this.defaults = blank.get();
  }

  <T> KeyTable<R> key(String name, Form<T> form, Getter<R, T> getter, BiConsumer<R, T> setter) {
    return field(name, form, getter, setter, record -> getter.get(defaults));
  }

  /** A key whose field is null by default, which stands for what {@code usual} gives. */
  <T> KeyTable<R> keyOrElse(
      String name, Form<T> form, Getter<R, T> getter, BiConsumer<R, T> setter, Getter<R, T> usual) {
    Getter<R, T> meant = record -> (getter.get(record) == null ? usual : getter).get(record);
    return field(name, form, meant, setter, usual);
  }

  private <T> KeyTable<R> field(
      String name, Form<T> form, Getter<R, T> getter, BiConsumer<R, T> setter, Getter<R, T> usual) {
    return key(
        name,
        (record, value) -> setter.accept(record, form.reader().read(value)),
        (record, withDefaults) -> {
          T value = getter.get(record);
          Object printed = form.print(value, withDefaults);
          boolean isDefault = Objects.equals(printed, form.print(usual.get(record), withDefaults));
          return isDefault && (!withDefaults || value == null || isEmpty(printed)) ? null : printed;
        });
  }

  /** A key that is not just one field of the record. */
  KeyTable<R> key(String name, BiConsumer<R, Value> reader, Form.Printer<R> printer) {
    keys.put(name, new Key<>(reader, printer));
    return this;
  }

  /** The keys of an inner record, written beside these. None is printed while that is null. */
  <T> KeyTable<R> include(KeyTable<T> table, Getter<R, T> inner) {
    table.keys.forEach(
        (name, key) ->
            key(
                name,
                (record, value) ->
                    key.reader.accept(Objects.requireNonNull(inner.get(record)), value),
                (record, withDefaults) -> {
                  T part = inner.get(record);
                  return part == null ? null : key.printer.print(part, withDefaults);
                }));
    return this;
  }

  /** This table as the value of another's key. */
  Form<R> form() {
    return new Form<>(this::read, this::print);
  }

  R blank() {
    return blank.get();
  }

  /** Refuses any key that is neither here nor among {@code others}, which the caller reads. */
  R read(Value mapping, String... others) {
    return readInto(blank(), mapping, others);
  }

  R readInto(R record, Value mapping, String... others) {
    List<String> known = new ArrayList<>(keys.keySet());
    known.addAll(List.of(others));
    mapping.allowOnly(known);
    keys.forEach((name, key) -> mapping.ifPresent(name, value -> key.reader.accept(record, value)));
    return record;
  }

  Map<String, Object> print(R record, boolean withDefaults) {
    Map<String, Object> mapping = new LinkedHashMap<>();
    keys.forEach(
        (name, key) -> {
          Object printed = key.printer.print(record, withDefaults);
          if (printed != null) {
            mapping.put(name, printed);
          }
        });
    return mapping;
  }

  private static boolean isEmpty(@Nullable Object printed) {
    return Map.of().equals(printed) || List.of().equals(printed);
  }
}
