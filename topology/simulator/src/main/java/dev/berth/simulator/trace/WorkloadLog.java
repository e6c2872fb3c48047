package dev.berth.simulator.trace;

import dev.berth.schemas.spec.Refusal;
import dev.berth.schemas.spec.Text;
import java.io.BufferedReader;
import java.io.IOException;
import java.math.RoundingMode;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A log in the Standard Workload Format: its machine's size and its jobs in order of arrival. Jobs
 * with no run time or width, or wider than the machine, are only counted.
 */
public record WorkloadLog(int processors, List<Job> jobs, int skipped) {
  private static final Pattern SIZE =
      Pattern.compile("(?i);\\s*(MaxProcs|MaxNodes)\\s*:\\s*([^\\s(]*).*");
  private static final Pattern BLANKS = Pattern.compile("\\s+");
  private static final int FIELDS = 12;
  private static final int MAX_PROCESSORS = 100_000_000;

  /** Three hundred years, which keeps every sum of times far from overflow. */
  private static final long MAX_SECONDS = 10_000_000_000L;

  /** Times are in seconds, and the run time is already cut at the limit. */
  public record Job(
      long number, long submitSeconds, long runSeconds, long limitSeconds, int width, long user) {}

  public static WorkloadLog read(Path file) throws IOException {
    Map<String, Integer> sizes = new HashMap<>();
    List<Job> all = new ArrayList<>();
    Map<Long, Integer> linesOfJobs = new HashMap<>();
    try (BufferedReader lines = TraceFiles.open(file)) {
      int number = 1;
      for (String line = lines.readLine(); line != null; line = lines.readLine(), number++) {
        String text = line.strip();
        try {
          if (text.startsWith(";")) {
            noteSize(text, sizes);
          } else if (!text.isEmpty()) {
            Job job = job(BLANKS.split(text));
            Integer earlier = linesOfJobs.put(job.number, number);
            if (earlier != null) {
              throw Refusal.invalid("job " + job.number + " is also on line " + earlier);
            }
            all.add(job);
          }
        } catch (Refusal refusal) {
          throw TraceFiles.at(file, number, refusal);
        }
      }
    } catch (IOException unreadable) {
      throw TraceFiles.explain(file, unreadable);
    }
    Integer processors = sizes.getOrDefault("maxprocs", sizes.get("maxnodes"));
    if (processors == null) {
      throw TraceFiles.at(
          file,
          1,
          Refusal.invalid("expected the machine's size; add a line like `; MaxProcs: 128`"));
    }
    return runnable(processors, all);
  }

  private static WorkloadLog runnable(int processors, List<Job> all) {
    List<Job> jobs =
        all.stream()
            .filter(job -> job.runSeconds > 0 && job.width > 0 && job.width <= processors)
            .sorted(Comparator.comparingLong(Job::submitSeconds).thenComparingLong(Job::number))
            .toList();
    return new WorkloadLog(processors, jobs, all.size() - jobs.size());
  }

  /** The first of each counts. A size of -1 is unknown, and partitions' sizes may follow it. */
  private static void noteSize(String comment, Map<String, Integer> sizes) {
    Matcher header = SIZE.matcher(comment);
    String key = header.matches() ? header.group(1).toLowerCase(Locale.ROOT) : null;
    if (key != null && !sizes.containsKey(key) && !sizes.containsKey("maxprocs")) {
      // A MaxNodes that cannot be read is no fault in a log that goes on to give MaxProcs.
      if (key.equals("maxprocs") || header.group(2).matches("\\d{1,8}(\\.0*)?")) {
        int size = (int) TraceFiles.number(header.group(1), header.group(2), -1, MAX_PROCESSORS);
        if (size > 0) {
          sizes.put(key, size);
        }
      }
    }
  }

  private static Job job(String[] fields) {
    if (fields.length < FIELDS) {
      throw Refusal.invalid(
          "expected at least %d fields separated by blanks, found %d in %s"
              .formatted(FIELDS, fields.length, Text.quote(String.join(" ", fields))));
    }
    long number = field(fields, 1, "job number", Long.MAX_VALUE);
    long submit = seconds(fields, 2, "submit time");
    long run = seconds(fields, 4, "run time");
    long allocated = field(fields, 5, "allocated processors", Integer.MAX_VALUE);
    long requested = field(fields, 8, "requested processors", Integer.MAX_VALUE);
    long requestedTime = seconds(fields, 9, "requested time");
    long user = field(fields, 12, "user", Long.MAX_VALUE);
    long limit = requestedTime > 0 ? requestedTime : run;
    int width = (int) (requested > 0 ? requested : allocated);
    return new Job(number, submit, Math.min(run, limit), limit, width, user);
  }

  private static long field(String[] fields, int position, String meaning, long most) {
    return TraceFiles.number(
        "field " + position + ", " + meaning, fields[position - 1], -most, most);
  }

  /** Rounds up, so that a job of half a second is not lost. */
  private static long seconds(String[] fields, int position, String meaning) {
    return TraceFiles.rounded(
        "field " + position + ", " + meaning,
        fields[position - 1],
        -MAX_SECONDS,
        MAX_SECONDS,
        RoundingMode.UP);
  }
}
