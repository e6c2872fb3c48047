package dev.berth.simulator.trace;

import dev.berth.schemas.spec.Refusal;
import dev.berth.schemas.spec.Text;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A log in the Standard Workload Format: its machine's size and its jobs in order of arrival. Jobs
 * with no run time or width, or wider than the machine, are only counted.
 */
public record WorkloadLog(int processors, List<Job> jobs, int skipped) {
  private static final Pattern SIZE = Pattern.compile(";\\s*MaxProcs:\\s*(.*)");
  private static final Pattern BLANKS = Pattern.compile("\\s+");
  private static final int FIELDS = 12;
  private static final int MAX_PROCESSORS = 100_000_000;

  /** Three hundred years, which keeps every sum of times far from overflow. */
  private static final long MAX_SECONDS = 10_000_000_000L;

  /** Times are in seconds, and the run time is already cut at the limit. */
  public record Job(
      long number, long submitSeconds, long runSeconds, long limitSeconds, int width, long user) {}

  public static WorkloadLog read(Path file) throws IOException {
    int processors = 0;
    List<Job> all = new ArrayList<>();
    Map<Long, Integer> linesOfJobs = new HashMap<>();
    try (BufferedReader lines = TraceFiles.open(file)) {
      int number = 1;
      for (String line = lines.readLine(); line != null; line = lines.readLine(), number++) {
        String text = line.strip();
        try {
          if (text.startsWith(";")) {
            processors = processors > 0 ? processors : size(text);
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
    if (processors == 0) {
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

  private static int size(String comment) {
    Matcher header = SIZE.matcher(comment);
    return header.matches()
        ? (int) TraceFiles.number("MaxProcs", header.group(1), 1, MAX_PROCESSORS)
        : 0;
  }

  private static Job job(String[] fields) {
    if (fields.length < FIELDS) {
      throw Refusal.invalid(
          "expected at least %d fields separated by blanks, found %d in %s"
              .formatted(FIELDS, fields.length, Text.quote(String.join(" ", fields))));
    }
    long number = field(fields, 1, "job number", Long.MAX_VALUE);
    long submit = field(fields, 2, "submit time", MAX_SECONDS);
    long run = field(fields, 4, "run time", MAX_SECONDS);
    long allocated = field(fields, 5, "allocated processors", Integer.MAX_VALUE);
    long requested = field(fields, 8, "requested processors", Integer.MAX_VALUE);
    long requestedTime = field(fields, 9, "requested time", MAX_SECONDS);
    long user = field(fields, 12, "user", Long.MAX_VALUE);
    long limit = requestedTime > 0 ? requestedTime : run;
    int width = (int) (requested > 0 ? requested : allocated);
    return new Job(number, submit, Math.min(run, limit), limit, width, user);
  }

  private static long field(String[] fields, int position, String meaning, long most) {
    try {
      return TraceFiles.number(meaning, fields[position - 1], -most, most);
    } catch (Refusal refusal) {
      throw Refusal.invalid("field " + position + ", " + refusal.getMessage());
    }
  }
}
