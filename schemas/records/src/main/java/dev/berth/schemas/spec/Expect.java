package dev.berth.schemas.spec;

import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Checks of single values. None builds a message until it fails. */
final class Expect {
  private Expect() {}

  static Refusal invalid(String key, String reason) {
    return Refusal.invalid(reason).under(key);
  }

  /** Runs the checks of a mapping that stands under these keys. */
  static void within(Runnable checks, String... keys) {
    try {
      checks.run();
    } catch (Refusal refusal) {
      throw refusal.under(keys);
    }
  }

  static void known(String key, @Nullable Enum<?> value) {
    if (value != null && Codes.isUnknown(value)) {
      throw invalid(
          key, "expected " + Codes.choices(value.getDeclaringClass()) + ", found an unknown value");
    }
  }

  static void atLeast(String key, long value, long least) {
    if (value < least) {
      throw invalid(key, "expected at least " + least + ", found " + value);
    }
  }

  static void between(String key, long value, long least, long most) {
    if (value < least || value > most) {
      throw invalid(key, "expected " + least + " to " + most + ", found " + value);
    }
  }

  /** Holds one of the {@link Limits}; {@code what} names its unit. */
  static void withinLimit(String key, long value, long limit, String what) {
    if (value > limit) {
      throw Refusal.limit(
              String.format(Locale.ROOT, "the limit is %,d %s, found %,d", limit, what, value))
          .under(key);
    }
  }

  static void duration(String key, long durationMs, long leastMs) {
    if (durationMs < leastMs) {
      throw invalid(
          key,
          "expected at least "
              + Durations.format(leastMs)
              + ", found "
              + Durations.format(durationMs));
    }
    if (durationMs > Limits.DURATION_MS) {
      throw Durations.tooLong().under(key);
    }
  }

  static void line(String key, String text, int maxChars) {
    withinLimit(key, text.length(), maxChars, "characters");
    if (!Text.isPrintable(text)) {
      throw invalid(key, "found a control character in " + Text.quote(text));
    }
  }

  static void labels(Map<String, String> labels, int most) {
    withinLimit("labels", labels.size(), most, "labels");
    for (Map.Entry<String, String> label : labels.entrySet()) {
      Names.checkLabel("labels", label.getKey());
      line("labels", label.getValue(), Limits.LABEL_VALUE_CHARS);
    }
  }

  static void amounts(String key, Map<String, Long> amounts, long most) {
    withinLimit(key, amounts.size(), Limits.RESOURCES, "resources");
    for (Map.Entry<String, Long> entry : amounts.entrySet()) {
      String resource = entry.getKey();
      long amount = entry.getValue();
      Names.checkLabel(key, resource);
      if (amount < 0) {
        throw Refusal.invalid("expected 0 or more, found " + Quantities.format(resource, amount))
            .under(key, resource);
      }
      if (amount > most) {
        throw Refusal.limit(
                "the limit is %s, found %s"
                    .formatted(
                        Quantities.format(resource, most), Quantities.format(resource, amount)))
            .under(key, resource);
      }
    }
  }

  /** For what users ask for. A record holds no unit that could show a slip. */
  static void usableMemory(String key, Map<String, Long> amounts) {
    Long bytes = amounts.get("memory");
    if (bytes != null && Quantities.isTooLittleMemory("memory", bytes)) {
      throw Refusal.invalid(
              "expected 0, or at least 1M, found %s bytes; a megabyte is 1Mi, or 1048576 in a record"
                  .formatted(bytes))
          .under(key, "memory");
    }
  }

  static void wholeDevices(String key, long gpu) {
    if (gpu % 1000 != 0) {
      throw Refusal.invalid(
              "expected a whole number of devices, found " + Quantities.format("gpu", gpu))
          .under(key, "gpu");
    }
    withinLimit(key, gpu / 1000, Limits.GPU_DEVICES, "gpu devices");
  }
}
