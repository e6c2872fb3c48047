package dev.berth.analytics;

import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A stretch of a pool's history in which no number comes twice. Another begins when the scheduler
 * has gone back, as after a restore. An era's numbers get a multiple of {@link #SPAN} added, so
 * that they stay keys: every sequence number, and those ids that an earlier era has used.
 *
 * @param parent the era that the scheduler went back into, or null for the first
 */
record Era(int number, @Nullable Era parent, long firstSequence, Ids jobs, Ids attempts) {
  static final long SPAN = 1_000_000_000_000L;
  static final Era FIRST = new Era(0, null, 1, new Ids(0, 0), new Ids(0, 0));

  /**
   * @param kept ids up to this one were given before the scheduler went back, and mean what they
   *     did
   * @param taken the highest id of any earlier era
   */
  record Ids(long kept, long taken) {}

  long sequenceKey(long sequence) {
    return number * SPAN + sequence;
  }

  long jobKey(long jobId) {
    return key(jobId, Era::jobs);
  }

  long attemptKey(long attemptId) {
    return key(attemptId, Era::attempts);
  }

  private long key(long id, Function<Era, Ids> kind) {
    Ids ids = kind.apply(this);
    if (parent != null && id <= ids.kept()) {
      return parent.key(id, kind);
    }
    return id <= ids.taken() ? number * SPAN + id : id;
  }

  /** The era, of this one and those behind it, that had the event before this sequence number. */
  Era before(long sequence) {
    return parent != null && sequence <= firstSequence ? parent.before(sequence) : this;
  }
}
