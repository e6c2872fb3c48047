package dev.berth.importers;

import dev.berth.schemas.files.Value;
import dev.berth.schemas.spec.Text;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** What an import could not carry over, one line each. */
final class Warnings {
  private record Warning(int line, String text) {}

  private final String source;
  private final Set<Warning> warnings = new LinkedHashSet<>();

  Warnings(String source) {
    this.source = source;
  }

  void add(int line, String text) {
    warnings.add(new Warning(line, Text.printable(Text.clip(text, 400))));
  }

  void noCounterpart(int line, String setting) {
    add(line, Text.clip(setting, 300) + " has no counterpart and was left out");
  }

  /** Warns of each key of a mapping that is not among those carried over. */
  void otherKeys(String owner, Value mapping, Collection<String> carried) {
    for (Value member : mapping.members().values()) {
      if (!carried.contains(member.key()) && !member.isNull()) {
        noCounterpart(member.line(), owner + ": " + member.key());
      }
    }
  }

  List<String> inOrder() {
    return warnings.stream()
        .sorted(Comparator.comparingInt(Warning::line))
        .map(warning -> source + ":" + warning.line() + ": " + warning.text())
        .toList();
  }
}
