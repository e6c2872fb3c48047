package dev.berth.engine.state;

import dev.berth.avro.state.StoredJob;
import java.util.Comparator;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** The live jobs that share a user and a {@code serial}, each line in the order of their turns. */
public final class SerialLines {
  private static final Comparator<Job> ORDER =
      Comparator.<Job, String>comparing(job -> job.spec().getUser())
          .thenComparing(job -> job.spec().getSerial())
          .thenComparingLong(job -> job.stored.getTurn());

  /** One set for all lines, since most have a single job. */
  private final TreeSet<Job> jobs = new TreeSet<>(ORDER);

  SerialLines() {}

  /** The runs of a cron job or a step take turns, and it does not. */
  static boolean concern(StoredJob job) {
    return job.getSpec().getSerial() != null
        && job.getSpec().getCron() == null
        && job.getSchedule() == null;
  }

  /** The job whose turn comes just before this one's. */
  public @Nullable Job before(Job job) {
    return inLineOf(job, jobs.lower(job));
  }

  void add(Job job) {
    jobs.add(job);
    job.awaitsTurn = before(job) != null;
    // Loading takes a retried job before those that are ahead of it, and so on.
    Job next = inLineOf(job, jobs.higher(job));
    if (next != null) {
      next.awaitsTurn = true;
    }
  }

  /** Returns the job that came next. */
  @Nullable Job remove(Job job) {
    jobs.remove(job);
    Job next = inLineOf(job, jobs.higher(job));
    if (next != null) {
      next.awaitsTurn = job.awaitsTurn;
    }
    job.awaitsTurn = false;
    return next;
  }

  static @Nullable Job inLineOf(Job job, @Nullable Job other) {
    return other != null
            && other.spec().getSerial().equals(job.spec().getSerial())
            && other.spec().getUser().equals(job.spec().getUser())
        ? other
        : null;
  }
}
