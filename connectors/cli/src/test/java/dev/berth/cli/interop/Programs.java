package dev.berth.cli.interop;

import static org.junit.jupiter.api.Assumptions.abort;

import dev.berth.cli.testing.Berth;
import java.io.UncheckedIOException;

/** What the tests need of this machine. */
final class Programs {
  static final boolean AS_ROOT = System.getProperty("user.name").equals("root");

  private Programs() {}

  /** Skips the test, and says so, unless the program succeeds with these arguments. */
  static void assumeWorks(String what, Berth program, String... arguments) {
    boolean works;
    try {
      works = program.run(arguments).exitCode() == 0;
    } catch (UncheckedIOException notFound) {
      works = false;
    }
    if (!works) {
      String reason = "Skipping a test that needs " + what + "; .ci/run installs it";
      System.err.println(reason);
      abort(reason);
    }
  }
}
