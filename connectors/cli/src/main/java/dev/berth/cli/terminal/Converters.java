package dev.berth.cli.terminal;

import dev.berth.schemas.spec.Durations;
import dev.berth.schemas.spec.IdSet;
import dev.berth.schemas.spec.Quantities;
import dev.berth.schemas.spec.Refusal;
import java.util.function.Supplier;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Flags take values in the notation of job files. */
public final class Converters {
  private Converters() {}

  public static final class DurationMs implements ITypeConverter<Long> {
    @Override
    public Long convert(String text) {
      return read(() -> Durations.parseMs(text));
    }
  }

  public static final class Bytes implements ITypeConverter<Long> {
    @Override
    public Long convert(String text) {
      return read(() -> Quantities.parse("memory", text));
    }
  }

  /** An empty set is refused, so that an unset shell variable cannot come to mean "all". */
  public static final class Ids implements ITypeConverter<IdSet> {
    @Override
    public IdSet convert(String text) {
      if (text.isBlank()) {
        throw new TypeConversionException("expected ids like 0,3-5, found nothing");
      }
      return read(() -> IdSet.parse(text));
    }
  }

  public static final class Count implements ITypeConverter<Integer> {
    @Override
    public Integer convert(String text) {
      return between(0, 999_999_999, text);
    }
  }

  public static final class Positive implements ITypeConverter<Integer> {
    @Override
    public Integer convert(String text) {
      return between(1, 999_999_999, text);
    }
  }

  public static final class Port implements ITypeConverter<Integer> {
    @Override
    public Integer convert(String text) {
      return between(0, 65_535, text);
    }
  }

  private static int between(int low, int high, String text) {
    int value = text.matches("[0-9]{1,9}") ? Integer.parseInt(text) : -1;
    if (value < low || value > high) {
      throw new TypeConversionException(
          "expected a whole number from %d to %d, found \"%s\"".formatted(low, high, text));
    }
    return value;
  }

  private static <T> T read(Supplier<T> parser) {
    try {
      return parser.get();
    } catch (Refusal refusal) {
      throw new TypeConversionException(refusal.getMessage());
    }
  }
}
