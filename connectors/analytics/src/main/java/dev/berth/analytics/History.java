package dev.berth.analytics;

import dev.berth.avro.JobSelector;
import dev.berth.avro.JobState;
import dev.berth.schemas.spec.Codes;
import dev.berth.schemas.spec.Refusal;
import dev.berth.schemas.spec.Text;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A page of a pool's ended jobs, the latest to end first. A job that has been retried is in it
 * once, at its last end, and not while it is live again.
 *
 * @param total on all pages
 * @param next the cursor of the following page, if there is one
 */
public record History(
    List<EndedJob> jobs, long total, @Nullable String next, List<String> warnings) {

  /** The jobs that ended from {@code sinceMs} on and before {@code untilMs}. */
  public record Query(
      String pool,
      JobSelector selector,
      @Nullable Long sinceMs,
      @Nullable Long untilMs,
      @Nullable String cursor,
      int limit) {
    public Query {
      Report.checkWindow(sinceMs, untilMs);
      if (cursor != null && !cursor.matches("\\d{1,15}-\\d{1,18}")) {
        throw Refusal.invalid("expected a page's next as the cursor, found " + Text.quote(cursor));
      }
      for (String code : selector.getStates()) {
        JobState state = Codes.parse(JobState.class, code);
        if (state == JobState.WAITING || state == JobState.RUNNING) {
          throw Refusal.invalid(
              "expected succeeded, failed, cancelled or rejected, found %s; `berth status` lists live jobs"
                  .formatted(Codes.of(state)));
        }
      }
    }
  }

  /** A condition on the table of jobs. Callers' text is only ever among its values. */
  private static final class Where {
    final StringJoiner sql = new StringJoiner(" AND ").add("ended_at IS NOT NULL");
    final List<Object> values = new ArrayList<>();

    /** Each {@code ?} stands for the value. With none there is no condition. */
    Where and(String condition, @Nullable Object value) {
      return value == null
          ? this
          : andAll(condition, Collections.nCopies(condition.split("\\?", -1).length - 1, value));
    }

    Where andAll(String condition, List<?> each) {
      sql.add("(" + condition + ")");
      values.addAll(each);
      return this;
    }

    long count(Database database) throws SQLException {
      return database.number("SELECT count(*) FROM jobs WHERE " + sql, values.toArray());
    }
  }

  static History read(Database database, Query query, Function<Gap, String> wording)
      throws SQLException {
    Where where = where(query);
    long total = where.count(database);
    long left = total;
    if (query.cursor != null) {
      List<Long> last = Stream.of(query.cursor.split("-", -1)).map(Long::valueOf).toList();
      left =
          where
              .andAll("(epoch_ms(ended_at), job_id) < (?::BIGINT, ?::BIGINT)", last)
              .count(database);
    }
    List<EndedJob> jobs =
        database.query(
            Database.script("history.sql").formatted(where.sql, query.limit),
            EndedJob::read,
            where.values.toArray());
    EndedJob last = jobs.size() < left ? jobs.get(jobs.size() - 1) : null;
    List<String> warnings = new ArrayList<>();
    for (Gap gap : Gap.in(database, query.pool)) {
      if (matters(database, gap, query)) {
        warnings.add(wording.apply(gap));
      }
    }
    return new History(
        jobs, total, last == null ? null : last.endedMs() + "-" + last.jobId(), warnings);
  }

  /** An earlier gap may still hide the beginning of a job that ended in the window. */
  private static boolean matters(Database database, Gap gap, Query query) throws SQLException {
    return query.sinceMs == null
        || gap.resumedAtMs() >= query.sinceMs
        || window(query)
                .and("coalesce(epoch_ms(submitted_at) <= ?, true)", gap.resumedAtMs())
                .count(database)
            > 0;
  }

  private static Where window(Query query) {
    return new Where()
        .and("pool = ?", query.pool)
        .and("epoch_ms(ended_at) >= ?", query.sinceMs)
        .and("epoch_ms(ended_at) < ?", query.untilMs);
  }

  /** Means what {@code JobSelection} does for the jobs that the pool still has. */
  private static Where where(Query query) {
    JobSelector selector = query.selector;
    Where where =
        window(query)
            .and("\"user\" = ?", selector.getUser())
            .and("queue = ? OR starts_with(queue, ? || '.')", selector.getQueue());
    List<String> states =
        selector.getStates().stream()
            .map(code -> Codes.of(Codes.parse(JobState.class, code)))
            .distinct()
            .toList();
    if (!states.isEmpty()) {
      where.andAll(String.join(" OR ", Collections.nCopies(states.size(), "state = ?")), states);
    }
    for (String label : selector.getLabels()) {
      String[] parts = label.split("=", 2);
      String key = Rows.pointerTo(parts[0]);
      if (parts.length == 1) {
        where.and("(labels ->> ?::VARCHAR) IS NOT NULL", key);
      } else {
        where.andAll("(labels ->> ?::VARCHAR) = ?", List.of(key, parts[1]));
      }
    }
    return where;
  }
}
