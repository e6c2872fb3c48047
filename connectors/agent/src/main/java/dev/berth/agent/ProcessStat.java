package dev.berth.agent;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.FileInputStream;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** A process as /proc/PID/stat shows it. */
record ProcessStat(long pid, char state, long parent, long group, long session, long startTicks) {

  /** Null if there is no such process, or only its exit code is left. */
  static @Nullable ProcessStat read(long pid) {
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
  @Nullable ProcessStat again() {
    ProcessStat now = read(pid);
    return now != null && now.startTicks == startTicks ? now : null;
  }

  /** A line such as {@code VmRSS: 1024 kB} from one of the process's files, or -1. */
  static long bytes(String text, String name) {
    int line = text.indexOf("\n" + name + ":");
    int unit = text.indexOf(" kB", line);
    return line < 0 || unit < 0
        ? -1
        : 1024 * Long.parseLong(text.substring(line + name.length() + 2, unit).strip());
  }

  /** Empty if the process is gone or is not ours to read. */
  static String readFile(long pid, String name) {
    try (FileInputStream file = new FileInputStream("/proc/" + pid + "/" + name)) {
      return new String(file.readNBytes(Integer.MAX_VALUE), ISO_8859_1);
    } catch (IOException e) {
      return "";
    }
  }
}
