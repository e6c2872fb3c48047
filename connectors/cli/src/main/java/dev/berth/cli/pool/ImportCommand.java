package dev.berth.cli.pool;

import dev.berth.cli.jobs.Document;
import dev.berth.cli.terminal.Say;
import dev.berth.importers.PoolImport;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
    name = "import",
    description = {
      "Print a pool file for YARN's or YuniKorn's queues.",
      "Each setting that has no counterpart gets a warning on stderr."
    },
    footer = {"", "Example:", "  berth import capacity-scheduler.xml > pool.yaml"})
public final class ImportCommand implements Runnable {
  @Parameters(
      paramLabel = "FILE",
      description =
          "A capacity-scheduler.xml or a queues.yaml, bare or in a ConfigMap; - is stdin.")
  String file = "";

  @Override
  public void run() {
    PoolImport imported = PoolImport.from(Document.source(file));
    imported.warnings().forEach(Say::warning);
    System.out.print(imported.toYaml());
  }
}
