package dev.berth.cli.history;

import dev.berth.analytics.Report;
import dev.berth.cli.api.Json;
import dev.berth.cli.daemons.KafkaOptions;
import dev.berth.cli.terminal.Failure;
import dev.berth.cli.terminal.Say;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "report",
    description = {
      "Show waits, utilisation and resource-hours by queue and user.",
      "The heaviest come first. It reads the event log, or an export, which may reach further back."
    },
    footer = {
      "",
      "Example:",
      "  berth report --since 7d",
      "  berth report --from history.duckdb --since 2026-03-01 --until 2026-04-01 --csv"
    })
public final class ReportCommand implements Runnable {
  @Option(
      names = "--since",
      paramLabel = "TIME",
      converter = Moment.class,
      description = "How long ago, like 7d, or a local date or time, like 2026-03-01T08:00.")
  @Nullable Long sinceMs;

  @Option(
      names = "--until",
      paramLabel = "TIME",
      converter = Moment.class,
      description = "Likewise.")
  @Nullable Long untilMs;

  @Option(names = "--pool", description = "Only this pool. Default: all.")
  @Nullable String pool;

  @Option(names = "--from", paramLabel = "EXPORT", description = "Read this export, and not Kafka.")
  @Nullable Path export;

  @Option(names = "--csv", description = "Print CSV that is safe to open in a spreadsheet.")
  boolean csv;

  @Option(names = "--json", description = "Print JSON.")
  boolean json;

  @Mixin KafkaOptions kafka = new KafkaOptions();

  @Override
  public void run() {
    if (csv && json) {
      throw Failure.usage("choose one of --csv and --json");
    }
    Report.Query query = new Report.Query(pool, sinceMs, untilMs);
    Report report =
        export != null ? Report.ofExport(export, query) : Report.ofLog(kafka.connection(), query);
    report.warnings().forEach(Say::warning);
    if (json) {
      Json.print(Json.of(report));
    } else {
      System.out.print(csv ? report.toCsv() : report.toTable());
    }
  }
}
