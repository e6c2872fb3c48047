package dev.berth.analytics;

import dev.berth.avro.Event;
import dev.berth.schemas.spec.Text;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Events of one pool that an export never saw, known by their sequence numbers. */
record Gap(String pool, long firstSequence, long lastSequence, long resumedAtMs) {
  /** Those of one pool, or of all. */
  static List<Gap> in(Database database, @Nullable String pool) throws SQLException {
    return database.query(
        """
        SELECT pool, first_sequence, last_sequence, epoch_ms(resumed_at) FROM gaps
        WHERE $1::VARCHAR IS NULL OR pool = $1::VARCHAR ORDER BY ALL
        """,
        row -> new Gap(row.getString(1), row.getLong(2), row.getLong(3), row.getLong(4)),
        pool);
  }

  /** An older copy of the log may still have such an event. */
  boolean hid(Event event) {
    return event.getTimeMs() <= resumedAtMs
        && event.getSequence() >= firstSequence % Era.SPAN
        && event.getSequence() <= lastSequence % Era.SPAN;
  }

  /** For one who asked the log, and knows of no export. */
  String warningOfLog() {
    String words =
        firstSequence == 1
            ? "pool %s: the log does not reach back before %s; retention dropped events %s to %s"
            : "pool %s: the log has a gap before %s, where it lacks events %s to %s";
    return String.format(
        words,
        Text.printable(pool),
        Instant.ofEpochMilli(resumedAtMs),
        firstSequence,
        lastSequence);
  }

  String warning() {
    return "pool %s: retention dropped events %s to %s, from before %s, which were never exported"
        .formatted(
            Text.printable(pool), firstSequence, lastSequence, Instant.ofEpochMilli(resumedAtMs));
  }
}
