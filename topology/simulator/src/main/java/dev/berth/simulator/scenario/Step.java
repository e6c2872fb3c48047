package dev.berth.simulator.scenario;

import dev.berth.schemas.files.Value;
import dev.berth.schemas.spec.Text;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** What a step does, and where it was written. */
record Step(Value written, Consumer<Run> action) {
  private static final int SHOWN_CHARS = 160;

  /** The step on one line, much as it was written. */
  String text() {
    String key = written.key();
    String text =
        key.equals("pool") || key.equals("nodes")
            ? key + ": " + Notation.of(written.plain())
            : written.members().values().stream()
                .map(member -> member.key() + ": " + Notation.of(member.plain()))
                .collect(Collectors.joining(", "));
    return Text.printable(Text.clip(text, SHOWN_CHARS));
  }
}
