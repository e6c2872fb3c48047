package dev.berth.cli.api;

import dev.berth.cli.terminal.Background;
import dev.berth.cli.terminal.Converters;
import dev.berth.schemas.spec.Durations;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flag of commands that wait. */
public final class Timeout {
  @Option(
      names = "--timeout",
      paramLabel = "DURATION",
      converter = Converters.DurationMs.class,
      description = "Stop waiting after this long, such as 90s or 2h, and exit 3.")
  @Nullable Long timeoutMs;

  public boolean isSet() {
    return timeoutMs != null;
  }

  /** The result of {@code waiting}, unless time runs out. {@code check} is a command to suggest. */
  public <T> T await(String check, Supplier<T> waiting) {
    if (timeoutMs == null) {
      return waiting.get();
    }
    return Background.within(
        timeoutMs,
        waiting,
        "timed out after %s, and left things running; see %s"
            .formatted(Durations.format(timeoutMs), check));
  }
}
