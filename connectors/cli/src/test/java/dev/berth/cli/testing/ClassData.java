package dev.berth.cli.testing;

import java.io.File;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.stream.Collectors;

/**
 * A class-data archive of the libraries, as the launcher makes one. The tests start hundreds of
 * commands.
 */
final class ClassData {
  static final String JAVA = Path.of(System.getProperty("java.home"), "bin", "java").toString();
  static final Path ARCHIVE = Path.of("target", "commands.jsa").toAbsolutePath();

  /** An archive covers only jars, and they must come first. */
  static final String CLASS_PATH = entries(true) + File.pathSeparator + entries(false);

  static {
    Path list = ARCHIVE.resolveSibling("commands.list");
    Berth java = Berth.launchedBy(JAVA, "-XX:TieredStopAtLevel=1");
    java.run("-XX:DumpLoadedClassList=" + list, "-cp", CLASS_PATH, "dev.berth.cli.WarmUp").exits(0);
    java.run(
            "-Xshare:dump",
            "-XX:SharedClassListFile=" + list,
            "-XX:SharedArchiveFile=" + ARCHIVE,
            "-cp",
            entries(true))
        .exits(0);
  }

  private ClassData() {}

  private static String entries(boolean jars) {
    return Arrays.stream(System.getProperty("java.class.path").split(File.pathSeparator))
        .filter(entry -> entry.endsWith(".jar") == jars)
        .collect(Collectors.joining(File.pathSeparator));
  }
}
