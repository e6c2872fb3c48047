package dev.berth.cli.history;

import dev.berth.cli.terminal.Say;
import dev.berth.cli.terminal.Table;
import dev.berth.schemas.spec.Durations;
import dev.berth.simulator.replay.Comparison;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;

/**
 * A comparison for a terminal. A figure that the replay changed reads {@code actual -> replayed}.
 */
final class ReplayText {
  private ReplayText() {}

  static void print(Comparison comparison, String settings) {
    Say.result(
        "From %s to %s: what happened -> the replay under %s"
            .formatted(
                Instant.ofEpochMilli(comparison.sinceMs()),
                Instant.ofEpochMilli(comparison.untilMs()),
                settings));
    Map<String, Function<Comparison.Figures, Object>> columns = new LinkedHashMap<>();
    columns.put("JOBS", Comparison.Figures::jobs);
    columns.put("STARTS", Comparison.Figures::starts);
    columns.put("WAIT-MEAN", figures -> wait(figures, Comparison.Waits::meanMs));
    columns.put("WAIT-P95", figures -> wait(figures, Comparison.Waits::p95Ms));
    columns.put("WAITING", Comparison.Figures::waiting);
    columns.put("PREEMPTED", Comparison.Figures::preemptions);
    columns.put("REJECTED", Comparison.Figures::rejections);
    Comparison.Row pool = comparison.rows().get(0);
    pool.actual()
        .utilisation()
        .forEach(
            (resource, used) -> {
              if (used > 0 || pool.replayed().utilisation().getOrDefault(resource, 0.0) > 0) {
                columns.put(
                    resource.toUpperCase(Locale.ROOT) + "%",
                    figures ->
                        String.format(Locale.ROOT, "%.1f", figures.utilisation().get(resource)));
              }
            });
    Table table =
        new Table(Stream.concat(Stream.of(" "), columns.keySet().stream()).toArray(String[]::new));
    for (Comparison.Row row : comparison.rows()) {
      String name = (row.level().equals("pool") ? "" : "  ") + row.level() + " " + row.name();
      Stream<String> cells =
          columns.values().stream()
              .map(column -> cell(column.apply(row.actual()), column.apply(row.replayed())));
      table.row(Stream.concat(Stream.of(name), cells).toArray());
    }
    table.print();
    if (!comparison.unknown().isEmpty()) {
      Say.result("");
      Say.result("What the replay could not know:");
      comparison.unknown().forEach(unknown -> Say.result("- " + unknown.message()));
    }
  }

  private static String cell(Object actual, Object replayed) {
    return actual.equals(replayed) ? actual.toString() : actual + " -> " + replayed;
  }

  private static String wait(Comparison.Figures figures, ToDoubleFunction<Comparison.Waits> which) {
    Comparison.Waits waits = figures.waits();
    if (waits == null) {
      return "-";
    }
    double waitMs = which.applyAsDouble(waits);
    if (waitMs < 60_000) {
      return String.format(Locale.ROOT, "%.1fs", waitMs / 1000);
    }
    long stepMs = waitMs < 3_600_000 ? 1_000 : 60_000;
    return Durations.format(Math.round(waitMs / stepMs) * stepMs);
  }
}
