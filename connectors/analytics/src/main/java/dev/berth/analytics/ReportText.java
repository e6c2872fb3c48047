package dev.berth.analytics;

import dev.berth.schemas.spec.Durations;
import dev.berth.schemas.spec.Text;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A {@link Report} as a table and as CSV. */
final class ReportText {
  /** Some spreadsheets split a line at semicolons, so a cell may also start after one. */
  private static final Pattern FORMULA_START = Pattern.compile("(^|[;,])(?=[\\s\"]*[=+@-])");

  private enum Unit {
    COUNT,
    SECONDS,
    HOURS,
    GIB,
    PERCENT
  }

  /** A column with no {@code heading} is only in the CSV. */
  private record Column(
      String name, String heading, Unit unit, Function<Usage, @Nullable Number> figure) {}

  private static final List<Column> COLUMNS =
      List.of(
          new Column("jobs", "JOBS", Unit.COUNT, Usage::jobs),
          new Column("starts", "STARTS", Unit.COUNT, Usage::starts),
          new Column("failures", "FAILED", Unit.COUNT, Usage::failures),
          new Column("preemptions", "PREEMPTED", Unit.COUNT, Usage::preemptions),
          new Column("wait_mean_seconds", "", Unit.SECONDS, Usage::waitMeanSeconds),
          new Column("wait_p50_seconds", "WAIT-P50", Unit.SECONDS, Usage::waitP50Seconds),
          new Column("wait_p95_seconds", "WAIT-P95", Unit.SECONDS, Usage::waitP95Seconds),
          new Column("wait_max_seconds", "", Unit.SECONDS, Usage::waitMaxSeconds),
          new Column("cpu_hours", "CPU-H", Unit.HOURS, Usage::cpuHours),
          new Column("memory_gib_hours", "GIB-H", Unit.HOURS, Usage::memoryGibHours),
          new Column("gpu_hours", "GPU-H", Unit.HOURS, Usage::gpuHours),
          new Column("cpu_share_percent", "", Unit.PERCENT, Usage::cpuSharePercent),
          new Column("cpu_utilisation_percent", "CPU", Unit.PERCENT, Usage::cpuUtilisationPercent),
          new Column(
              "memory_utilisation_percent",
              "MEMORY",
              Unit.PERCENT,
              Usage::memoryUtilisationPercent),
          new Column("gpu_utilisation_percent", "GPU", Unit.PERCENT, Usage::gpuUtilisationPercent),
          new Column("evictions_caused", "", Unit.COUNT, Usage::evictionsCaused),
          new Column("cpu_used_hours", "USED-H", Unit.HOURS, Usage::cpuUsedHours),
          new Column("cpu_used_percent", "USED", Unit.PERCENT, Usage::cpuUsedPercent),
          new Column("memory_peak_gib", "PEAK-GIB", Unit.GIB, Usage::memoryPeakGib),
          new Column("memory_peak_percent", "PEAK", Unit.PERCENT, Usage::memoryPeakPercent),
          new Column("rank_hours", "", Unit.HOURS, Usage::rankHours),
          new Column("rank_share_percent", "SHARE", Unit.PERCENT, Usage::rankSharePercent),
          new Column("job_id", "", Unit.COUNT, Usage::jobId));

  private static final List<String> HEADINGS =
      List.of(
          "JOBS",
          "STARTS",
          "FAILED",
          "PREEMPTED",
          "WAIT-P50",
          "WAIT-P95",
          "CPU-H",
          "USED-H",
          "USED",
          "GIB-H",
          "PEAK-GIB",
          "PEAK",
          "GPU-H",
          "SHARE",
          "CPU",
          "MEMORY",
          "GPU");

  /** Left out of a table if nothing was measured. */
  private static final Set<String> MEASURED = Set.of("USED-H", "USED", "PEAK-GIB", "PEAK");

  private ReportText() {}

  static String csv(Report report) {
    StringJoiner header = new StringJoiner(",", "pool,level,name,", ",command\n");
    COLUMNS.forEach(column -> header.add(column.name()));
    StringBuilder csv = new StringBuilder(header.toString());
    for (Usage row : report.rows()) {
      StringJoiner line = new StringJoiner(",", "", "\n");
      line.add(textCell(row.pool())).add(row.level()).add(textCell(row.name()));
      for (Column column : COLUMNS) {
        Number figure = column.figure().apply(row);
        line.add(figure == null ? "" : decimal(figure));
      }
      csv.append(line.add(textCell(Objects.requireNonNullElse(row.command(), ""))));
    }
    return csv.toString();
  }

  static String table(Report report) {
    if (report.rows().isEmpty()) {
      return "No job was live in that time.\n";
    }
    List<Column> shown = shown(report);
    List<String> header = new ArrayList<>(List.of(""));
    shown.forEach(column -> header.add(column.heading()));
    List<List<String>> lines = new ArrayList<>(List.of(header));
    for (Usage row : report.rows()) {
      String indent = row.level().equals("pool") ? "" : "  ";
      List<String> cells = new ArrayList<>();
      cells.add(indent + row.level() + " " + Text.printable(row.name()));
      shown.forEach(column -> cells.add(readable(column.figure().apply(row), column.unit())));
      lines.add(cells);
    }
    return "From %s to %s%s\n%s%s%s"
        .formatted(
            second(report.sinceMs()),
            second(report.untilMs()),
            report.rank().equals("cpu") ? "" : ", ranked by " + Text.printable(report.rank()),
            align(lines, 1),
            commands(report),
            evictions(report));
  }

  private static List<Column> shown(Report report) {
    boolean measured = report.rows().stream().anyMatch(row -> row.cpuUsedHours() != null);
    List<Column> shown = new ArrayList<>();
    for (String heading : HEADINGS) {
      if (heading.equals("SHARE") && !Set.of("cpu", "memory", "gpu").contains(report.rank())) {
        String own = Text.printable(report.rank()).toUpperCase(Locale.ROOT) + "-H";
        shown.add(new Column("", own, Unit.HOURS, Usage::rankHours));
      }
      if (measured || !MEASURED.contains(heading)) {
        COLUMNS.stream().filter(column -> column.heading().equals(heading)).forEach(shown::add);
      }
    }
    return shown;
  }

  private static String commands(Report report) {
    List<List<String>> lines = new ArrayList<>();
    lines.add(List.of("POOL", "JOB", "ID", "COMMAND"));
    for (Usage row : report.rows()) {
      if (row.jobId() != null) {
        String command = Text.clip(known(row.command()), 100);
        lines.add(List.of(known(row.pool()), known(row.name()), row.jobId().toString(), command));
      }
    }
    return lines.size() == 1 ? "" : "\n" + align(lines, 4);
  }

  private static String evictions(Report report) {
    List<List<String>> lines = new ArrayList<>();
    lines.add(List.of("POOL", "EVICTOR", "IN", "EVICTED", "IN", "ATTEMPTS", "CPU-H"));
    for (Eviction row : report.evictions()) {
      lines.add(
          List.of(
              known(row.pool()),
              known(row.byUser()),
              known(row.byQueue()),
              known(row.user()),
              known(row.queue()),
              readable(row.attempts(), Unit.COUNT),
              readable(row.cpuHours(), Unit.HOURS)));
    }
    return lines.size() == 1 ? "" : "\n" + align(lines, 5);
  }

  private static String known(@Nullable String text) {
    return text == null ? "-" : Text.printable(text);
  }

  /** The first columns are text, and go to the left; the rest are figures. */
  private static String align(List<List<String>> lines, int texts) {
    int[] widths = new int[lines.get(0).size()];
    for (List<String> cells : lines) {
      for (int i = 0; i < widths.length; i++) {
        widths[i] = Math.max(widths[i], cells.get(i).length());
      }
    }
    StringBuilder table = new StringBuilder();
    for (List<String> cells : lines) {
      StringJoiner line = new StringJoiner("  ");
      for (int i = 0; i < widths.length; i++) {
        String padding = " ".repeat(widths[i] - cells.get(i).length());
        line.add(i < texts ? cells.get(i) + padding : padding + cells.get(i));
      }
      table.append(line.toString().stripTrailing()).append('\n');
    }
    return table.toString();
  }

  private static String readable(@Nullable Number figure, Unit unit) {
    if (figure == null) {
      return "-";
    }
    double value = figure.doubleValue();
    return switch (unit) {
      case COUNT -> figure.toString();
      case SECONDS -> Durations.format(Math.round(value * 1000 / stepMs(value)) * stepMs(value));
      case HOURS, GIB ->
          String.format(Locale.ROOT, value > 0 && value < 0.01 ? "%.4f" : "%.2f", value);
      case PERCENT -> String.format(Locale.ROOT, "%.1f%%", value);
    };
  }

  private static long stepMs(double seconds) {
    return seconds < 1 ? 1 : seconds < 3600 ? 1000 : 60_000;
  }

  private static String decimal(Number figure) {
    return new BigDecimal(figure.toString())
        .setScale(6, RoundingMode.HALF_UP)
        .stripTrailingZeros()
        .toPlainString();
  }

  private static String textCell(String text) {
    String cell = FORMULA_START.matcher(Text.printable(text)).replaceAll("$1'");
    boolean needsQuotes = cell.contains(",") || cell.contains("\"") || cell.contains(";");
    return needsQuotes ? '"' + cell.replace("\"", "\"\"") + '"' : cell;
  }

  private static Instant second(long timeMs) {
    return Instant.ofEpochMilli(timeMs).truncatedTo(ChronoUnit.SECONDS);
  }
}
