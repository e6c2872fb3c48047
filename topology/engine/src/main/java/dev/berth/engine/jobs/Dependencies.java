package dev.berth.engine.jobs;

import static java.util.Objects.requireNonNull;

import dev.berth.avro.Condition;
import dev.berth.avro.JobState;
import dev.berth.avro.RejectionCode;
import dev.berth.engine.events.Journal;
import dev.berth.engine.state.Job;
import dev.berth.engine.state.Pool;
import dev.berth.engine.state.Writers;
import dev.berth.schemas.spec.Codes;
import dev.berth.schemas.spec.Refusal;
import java.util.Collection;
import java.util.TreeSet;

/** Decides what the end of a job means for those whose {@code after} names it. */
final class Dependencies {
  private final Writers write;
  private final Pool pool;
  private final Journal journal;

  Dependencies(Writers write, Journal journal) {
    this.write = write;
    this.pool = write.state();
    this.journal = journal;
  }

  /** Refuses an {@code after} that names a job which does not exist. */
  void checkKnown(Collection<String> names) {
    for (String name : names) {
      if (pool.job(name) == null) {
        throw new Refusal(
            RejectionCode.UNKNOWN_JOB,
            "after: pool %s has no job %s; submit that job first".formatted(pool.name, name));
      }
    }
  }

  /** For a job that has just begun to wait, those that have ended already count at once. */
  void resolveEnded(Job job) {
    if (job.awaited().isEmpty()) {
      return;
    }
    for (String name : new TreeSet<>(job.awaited().keySet())) {
      Job other = requireNonNull(pool.job(name));
      if (other.ended()) {
        resolve(job, other);
      }
    }
  }

  void tellDependents(Job ended) {
    pool.dependentsOf(ended).forEach(dependent -> resolve(dependent, ended));
  }

  private void resolve(Job job, Job ended) {
    if (job.verdict() != null) {
      return;
    }
    Condition condition = requireNonNull(job.awaited().get(ended.name));
    JobState state = requireNonNull(ended.verdict());
    // A job that never got past its own dependencies has ended, but has not failed.
    boolean neverRan = state == JobState.REJECTED && ended.dependencyFailed();
    boolean met =
        switch (condition) {
          case SUCCESS -> state == JobState.SUCCEEDED;
          case FAILURE -> state == JobState.FAILED || (state == JobState.REJECTED && !neverRan);
          case END, UNKNOWN -> true;
        };
    if (met) {
      write.jobs.dependencyMet(job, ended.name);
      return;
    }
    String message =
        "it waits for the %s of %s, which ended %s%s; mend that job, then retry this one"
            .formatted(
                Codes.of(condition),
                ended.name,
                Codes.of(state),
                neverRan ? " without running" : "");
    journal.reject(job, journal.rejection(job, RejectionCode.DEPENDENCY_FAILED, message));
    write.jobs.dependencyFailed(job, message);
  }
}
