package dev.berth.gateway.testing;

import static org.junit.jupiter.api.Assumptions.abort;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;

public final class Programs {
  private Programs() {}

  /** Finds a program on PATH, or skips the test and says why. */
  public static Path require(String name) {
    for (String directory : System.getenv("PATH").split(File.pathSeparator, -1)) {
      Path program = Path.of(directory, name);
      if (Files.isExecutable(program)) {
        return program;
      }
    }
    String reason = "Skipping a gateway test, because " + name + " is not on PATH";
    System.err.println(reason);
    return abort(reason);
  }
}
