package dev.berth.cli.history;

import dev.berth.analytics.Export;
import dev.berth.cli.api.Json;
import dev.berth.cli.daemons.KafkaOptions;
import dev.berth.cli.terminal.Background;
import dev.berth.cli.terminal.Failure;
import dev.berth.cli.terminal.Say;
import dev.berth.cli.terminal.Signals;
import dev.berth.kafka.Connection;
import dev.berth.schemas.SetupException;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "export",
    description = {
      "Copy the event log into DuckDB or Parquet tables.",
      "The tables are jobs, attempts and events. Each run goes on where the last one stopped."
    },
    footer = {
      "",
      "Example:",
      "  berth export --to history.duckdb",
      "  berth export --to parquet/ --kafka k1:9092 --registry http://r1:8081"
    })
public final class ExportCommand implements Runnable {
  private static final long PAUSE_MS = 10_000;

  @Option(
      names = "--to",
      required = true,
      paramLabel = "TARGET",
      description = "A file that ends in .duckdb, or a directory for Parquet files.")
  Path target = Path.of("");

  @Option(
      names = {"-f", "--follow"},
      description = "Keep it up to date, every 10 s. Readers can open it in between.")
  boolean follow;

  @Option(names = "--json", description = "Print the counts as JSON.")
  boolean json;

  @Mixin KafkaOptions kafka = new KafkaOptions();

  @Override
  public void run() {
    Connection connection = kafka.connection();
    print(Export.run(connection, target));
    if (follow) {
      CompletableFuture<Void> stop = Signals.stopRequest();
      boolean current = true;
      while (!Background.endsWithin(PAUSE_MS, stop)) {
        current = catchUp(connection);
      }
      if (!current) {
        throw Failure.failed(target + " is not up to date, since the last try failed");
      }
    }
  }

  private boolean catchUp(Connection connection) {
    try {
      Export.Result result = Export.run(connection, target);
      if (result.newEvents() > 0) {
        print(result);
      }
      return true;
    } catch (SetupException e) {
      // What worked once is most likely a broker that is away, or a reader that holds the file.
      Say.warning(e.getMessage() + "; trying again");
      return false;
    }
  }

  private void print(Export.Result result) {
    result.warnings().forEach(Say::warning);
    if (json) {
      Json.print(Json.of(result));
    } else {
      Say.result(
          "%s: %d new events; it now has %d events, %d jobs and %d attempts"
              .formatted(
                  target, result.newEvents(), result.events(), result.jobs(), result.attempts()));
    }
  }
}
