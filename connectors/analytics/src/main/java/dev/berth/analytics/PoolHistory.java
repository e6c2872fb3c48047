package dev.berth.analytics;

import static java.util.Objects.requireNonNullElse;

import dev.berth.avro.Event;
import dev.berth.schemas.spec.Text;
import java.sql.SQLException;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Decides what each event of one pool is to the export: the next one, one that it has already, or
 * the first of a new {@link Era}. Where it cannot tell whether two jobs are one, it keeps two rows.
 */
final class PoolHistory {
  private static final int PAGE = 10_000;

  /** What tells an event from another that had its number. Details may gain fields, so not they. */
  record Mark(long sequence, long timeMs, @Nullable String job, @Nullable String node) {}

  /** The highest numbers in some events, as the scheduler gave them. */
  record Highest(long sequence, long jobId, long attemptId) {
    static final Highest NONE = new Highest(0, 0, 0);

    Highest or(Highest other) {
      return new Highest(
          Math.max(sequence, other.sequence),
          Math.max(jobId, other.jobId),
          Math.max(attemptId, other.attemptId));
    }
  }

  private final String pool;
  private final Tables tables;
  private final Consumer<String> warnings;
  private final List<Era> eras;
  private final List<Gap> gaps;
  private Highest inEra;
  private Highest inAll;

  /** The event that came before in the log, if the export has it. */
  private @Nullable Era previousEra;

  private long previousSequence;
  private boolean anyRead;

  /** The eras of the stored events from {@link #pageStart} on. */
  private final Map<Mark, Integer> page = new HashMap<>();

  private long pageStart = -1;

  /**
   * @param resumed whether reading goes on from the last event that was exported
   */
  PoolHistory(String pool, Tables tables, boolean resumed, Consumer<String> warnings)
      throws SQLException {
    this.pool = pool;
    this.tables = tables;
    this.warnings = warnings;
    eras = tables.eras(pool);
    gaps = tables.gaps(pool);
    inEra = tables.highest(pool, era().sequenceKey(0), Long.MAX_VALUE);
    inAll = eras.size() == 1 ? inEra : tables.highest(pool, 0, Long.MAX_VALUE);
    previousEra = resumed ? era() : null;
    previousSequence = inEra.sequence();
  }

  private Era era() {
    return eras.get(eras.size() - 1);
  }

  /**
   * Stages the event unless the export has it, and returns whether it was new.
   *
   * @param afterDrop whether retention has dropped records before those that this run reads
   * @param otherLog whether the log is not the one that the last run read
   */
  boolean take(Event event, boolean afterDrop, boolean otherLog) throws SQLException {
    long sequence = event.getSequence();
    boolean next = sequence == inEra.sequence() + 1;
    boolean follows = previousEra != null && sequence == previousSequence + 1;
    boolean blind = afterDrop && !anyRead;
    anyRead = true;
    if (!(next && follows && era().equals(previousEra)) && isOld(event)) {
      return false;
    }
    EventRow row = EventRow.of(event);
    Era from = follows ? requireNonNullElse(previousEra, era()) : era();
    if (sequence <= inEra.sequence() || !from.equals(era())) {
      beginEra(event, blind ? null : from);
    } else if ((blind && otherLog && !next && inAll.sequence() > 0) || reusesId(row)) {
      beginEra(event, null);
    } else if (!next) {
      addGap(event);
    }
    tables.stage(pool, era(), row);
    Highest numbers =
        new Highest(
            sequence,
            requireNonNullElse(event.getJobId(), 0L),
            requireNonNullElse(row.attemptId(), 0L));
    inEra = inEra.or(numbers);
    inAll = inAll.or(numbers);
    previousEra = era();
    previousSequence = sequence;
    pageStart = -1;
    return true;
  }

  /** Whether the export has the event, or has noted that it missed it. */
  private boolean isOld(Event event) throws SQLException {
    long sequence = event.getSequence();
    if (sequence > inAll.sequence()) {
      return false;
    }
    if (pageStart < 0 || sequence < pageStart || sequence >= pageStart + PAGE) {
      pageStart = sequence;
      page.clear();
      for (Era era : eras) {
        tables
            .marks(pool, era.sequenceKey(sequence), era.sequenceKey(sequence + PAGE))
            .forEach(mark -> page.put(mark, era.number()));
      }
    }
    Integer era = page.get(new Mark(sequence, event.getTimeMs(), event.getJob(), event.getNode()));
    if (era == null) {
      return gaps.stream().anyMatch(gap -> gap.hid(event));
    }
    previousEra = eras.get(era);
    previousSequence = sequence;
    return true;
  }

  /** The only sign left if the scheduler went back, and overtook the export, inside a gap. */
  private boolean reusesId(EventRow row) {
    Event event = row.event();
    if (event.getSubmitted() != null && event.getJobId() != null) {
      return event.getJobId() <= Math.max(era().jobs().kept(), inEra.jobId());
    }
    return event.getPlaced() != null
        && event.getPlaced().getAttemptId() <= Math.max(era().attempts().kept(), inEra.attemptId());
  }

  private void addGap(Event event) throws SQLException {
    Gap gap =
        new Gap(
            pool,
            era().sequenceKey(inEra.sequence() + 1),
            era().sequenceKey(event.getSequence() - 1),
            event.getTimeMs());
    gaps.add(gap);
    tables.add(gap);
    warnings.accept(gap.warning());
  }

  /**
   * With no era to go back into, it is not known how far back, and no id is taken for an old one.
   */
  private void beginEra(Event first, @Nullable Era from) throws SQLException {
    long sequence = first.getSequence();
    Era parent = from == null ? era() : from.before(sequence);
    Highest kept =
        from == null
            ? Highest.NONE
            : tables
                .highest(pool, parent.sequenceKey(0), parent.sequenceKey(sequence))
                .or(new Highest(0, parent.jobs().kept(), parent.attempts().kept()));
    Era era =
        new Era(
            eras.size(),
            parent,
            sequence,
            new Era.Ids(kept.jobId(), inAll.jobId()),
            new Era.Ids(kept.attemptId(), inAll.attemptId()));
    eras.add(era);
    inEra = Highest.NONE;
    tables.begin(pool, era);
    warnings.accept(
        "pool %s: at %s the scheduler had gone back, as after a restore; both histories are kept, and ids that come again have %d added"
            .formatted(
                Text.printable(pool), Instant.ofEpochMilli(first.getTimeMs()), era.sequenceKey(0)));
  }
}
