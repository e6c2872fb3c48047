package dev.berth.agent.cgroup;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;

/** One control group, which need not exist yet. Its limits cover the groups beneath it too. */
public abstract sealed class Cgroup permits CgroupV1, CgroupV2 {
  /** The kernel's usual period for a CPU ceiling. */
  static final long PERIOD_MICROS = 100_000;

  private static final long LEAST_QUOTA_MICROS = 1_000;
  private static final long RETRY_MS = 10;
  private static final int REMOVAL_TRIES = 200;

  /**
   * What a group may use.
   *
   * @param memoryBytes 0 for no limit
   * @param cpu in thousandths of a core; its weight against other groups
   */
  public record Limits(long memoryBytes, long cpu, boolean cpuIsCeiling, int processes) {
    boolean hasCeiling() {
      return cpuIsCeiling && cpu > 0;
    }

    long quotaMicros() {
      return Math.max(LEAST_QUOTA_MICROS, cpu * PERIOD_MICROS / 1000);
    }
  }

  /**
   * What a group has used.
   *
   * @param memory what the kernel cannot drop
   * @param cache what it can, such as pages of files
   * @param peakWithCache 0 if the kernel does not keep it
   * @param killed whether the kernel has killed one of its processes for lack of memory
   */
  public record Counters(
      long cpuMs,
      long memory,
      long cache,
      long peakWithCache,
      boolean reachedLimit,
      boolean killed) {}

  /** One in v2. In v1 there is one for each of {@link CgroupV1#CONTROLLERS}. */
  final List<Path> directories;

  Cgroup(List<Path> directories) {
    this.directories = directories;
  }

  /** The group whose {@link #directories()} these are. */
  public static Cgroup at(List<String> directories) {
    return of(directories.stream().map(Path::of).toList());
  }

  private static Cgroup of(List<Path> directories) {
    return directories.size() == 1 ? new CgroupV2(directories.get(0)) : new CgroupV1(directories);
  }

  public List<String> directories() {
    return directories.stream().map(Path::toString).toList();
  }

  public boolean isV2() {
    return this instanceof CgroupV2;
  }

  public String name() {
    return String.valueOf(listing().getFileName());
  }

  public Cgroup child(String name) {
    return of(directories.stream().map(path -> path.resolve(name)).toList());
  }

  public Cgroup sibling(String name) {
    return of(directories.stream().map(path -> path.resolveSibling(name)).toList());
  }

  public List<Cgroup> children() {
    return subdirectories(listing())
        .map(path -> child(String.valueOf(path.getFileName())))
        .toList();
  }

  /** The directory whose {@code cgroup.procs} and {@code pids.max} are used. */
  public Path listing() {
    return directories.get(directories.size() - 1);
  }

  /** The file of each directory to which a process with one thread writes 0 in order to join. */
  public abstract String entrance();

  public boolean exists() {
    return Files.isDirectory(listing());
  }

  public void create() throws IOException {
    for (Path directory : directories) {
      if (!directory.toFile().mkdir()) {
        // It is there already, or this throws the reason.
        Files.createDirectories(directory);
      }
    }
  }

  public void limit(Limits limits) throws IOException {
    limitCpu(limits);
    write(listing(), "pids.max", limits.processes());
    if (limits.memoryBytes() > 0) {
      limitMemory(limits.memoryBytes());
    }
  }

  abstract void limitCpu(Limits limits) throws IOException;

  /** Swap is no way around it. */
  abstract void limitMemory(long bytes) throws IOException;

  /** All zero if the group is gone. */
  public abstract Counters counters();

  public List<Long> processes() {
    return tree(listing())
        .flatMap(directory -> read(directory, "cgroup.procs").lines())
        .map(Long::valueOf)
        .filter(pid -> pid > 0)
        .distinct()
        .toList();
  }

  /**
   * Lets no process be born in it, so that those that are listed next are all that must be killed.
   */
  public void forbidForks() {
    try {
      write(listing(), "pids.max", 0);
    } catch (IOException gone) {
      // Killing again at each look gets there too.
    }
  }

  /** Removes it with the groups beneath it. Gives false if one of them has a process. */
  public boolean remove() {
    return directories.stream().map(Cgroup::remove).reduce(true, Boolean::logicalAnd);
  }

  private static boolean remove(Path directory) {
    if (directory.toFile().delete()) {
      return true;
    }
    subdirectories(directory).forEach(Cgroup::remove);
    return directory.toFile().delete() || !Files.exists(directory);
  }

  /**
   * A process is counted for a moment after it has left the list, so this tries for two seconds.
   */
  public void removePatiently() {
    for (int tries = 1; !remove() && tries < REMOVAL_TRIES; tries++) {
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(RETRY_MS));
    }
  }

  /** Leaves it if there is anything in it or beneath it. */
  public void removeIfUnused() {
    if (children().isEmpty()) {
      remove();
    }
  }

  static Stream<Path> tree(Path directory) {
    return Stream.concat(Stream.of(directory), subdirectories(directory).flatMap(Cgroup::tree));
  }

  private static Stream<Path> subdirectories(Path directory) {
    try {
      // Two links mean no subdirectory, which saves a look at each of its many files.
      File[] found =
          Files.getAttribute(directory, "unix:nlink").equals(2)
              ? null
              : directory.toFile().listFiles(File::isDirectory);
      return found == null ? Stream.of() : Stream.of(found).map(File::toPath);
    } catch (IOException gone) {
      return Stream.of();
    }
  }

  /** Empty if there is no such file. */
  static String read(Path directory, String name) {
    try (InputStream file = new FileInputStream(directory.resolve(name).toFile())) {
      return new String(file.readNBytes(Integer.MAX_VALUE), US_ASCII);
    } catch (IOException e) {
      return "";
    }
  }

  static long number(Path directory, String name) {
    String text = read(directory, name).strip();
    return text.isEmpty() ? 0 : Long.parseLong(text);
  }

  /** From lines like {@code anon 4096}; 0 if there is none for the key. */
  static long field(String lines, String key) {
    int start = ("\n" + lines).indexOf("\n" + key + " ");
    return start < 0
        ? 0
        : Long.parseLong(lines.substring(start + key.length() + 1, lines.indexOf('\n', start)));
  }

  static void write(Path directory, String name, Object value) throws IOException {
    Files.writeString(directory.resolve(name), value.toString(), StandardOpenOption.WRITE);
  }

  /** For a file that depends on the kernel's age or options. Gives whether there is one. */
  static boolean writeIfPresent(Path directory, String name, Object value) throws IOException {
    try {
      write(directory, name, value);
      return true;
    } catch (NoSuchFileException e) {
      return false;
    }
  }
}
