package dev.berth.agent.node;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.FileInputStream;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A process as /proc/PID/stat shows it. */
public record ProcessStat(
    long pid, char state, long parent, long group, long session, long startTicks) {

  /** The unit in which /proc gives times. */
  public static final long TICK_MS = 10;

  /** Null if there is no such process, or only its exit code is left. */
  public static @Nullable ProcessStat read(long pid) {
    String line = readFile(pid, "stat");
    // The fields follow the program's name, which may hold anything.
    String[] fields = line.substring(line.lastIndexOf(')') + 1).split(" ", 22);
    if (fields.length < 22) {
      return null;
    }
    char state = fields[1].charAt(0);
    // A process whose first thread has ended shows as a zombie while the others run on.
    boolean dead = state == 'X' || (state == 'Z' && Long.parseLong(fields[18]) <= 1);
    return dead
        ? null
        : new ProcessStat(
            pid,
            state,
            Long.parseLong(fields[2]),
            Long.parseLong(fields[3]),
            Long.parseLong(fields[4]),
            Long.parseLong(fields[20]));
  }

  /** This same process now, or null if it has ended. */
  public @Nullable ProcessStat again() {
    ProcessStat now = read(pid);
    return now != null && now.startTicks == startTicks ? now : null;
  }

  /** The CPU that a process has used, with that of the children that it has waited for. */
  public static long cpuMs(long pid) {
    String line = readFile(pid, "stat");
    return Stream.of(line.substring(line.lastIndexOf(')') + 1).split(" ", 17))
            .skip(12)
            .limit(4)
            .mapToLong(Long::parseLong)
            .sum()
        * TICK_MS;
  }

  /** Whether it has a handler for the signal with this number, or waits for it. */
  public boolean expects(int signal) {
    return readFile(pid, "status")
        .lines()
        .filter(line -> line.startsWith("SigCgt:") || line.startsWith("SigBlk:"))
        .anyMatch(
            line ->
                new BigInteger(line.substring(line.indexOf(':') + 1).strip(), 16)
                    .testBit(signal - 1));
  }

  public static Path workingDirectory(long pid) {
    return Path.of("/proc/" + pid + "/cwd");
  }

  /** Empty if the process is gone or is not ours to read. */
  public static String readFile(long pid, String name) {
    try (FileInputStream file = new FileInputStream("/proc/" + pid + "/" + name)) {
      return new String(file.readNBytes(Integer.MAX_VALUE), ISO_8859_1);
    } catch (IOException e) {
      return "";
    }
  }
}
