package dev.berth.cli.simulation;

import dev.berth.cli.terminal.Failure;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;

/** Where a trace's result goes. It is opened before the run, so that a bad path costs no wait. */
final class OutFile {
  private OutFile() {}

  static Writer open(Path out, Path... inputs) throws IOException {
    for (Path input : inputs) {
      if (Files.exists(out) && Files.isSameFile(out, input)) {
        throw Failure.usage("--out would overwrite the trace " + input + "; name another file");
      }
    }
    return Files.newBufferedWriter(out);
  }
}
