package dev.berth.engine.jobs;

import static java.util.Objects.requireNonNullElse;

import dev.berth.avro.Action;
import dev.berth.avro.ChangeJobs;
import dev.berth.engine.events.Accepted;
import dev.berth.engine.events.Journal;
import dev.berth.engine.events.Words;
import dev.berth.engine.state.Job;
import dev.berth.engine.state.Pool;
import dev.berth.engine.state.Request;
import dev.berth.engine.state.Selection;
import dev.berth.engine.state.Writers;
import dev.berth.schemas.spec.Codes;
import dev.berth.schemas.spec.JobSelection;
import dev.berth.schemas.spec.Refusal;
import java.util.List;

/**
 * Acts on many jobs for one command. Which jobs is fixed and stored when the command arrives. They
 * then have their turns as far as each step's budget goes, and nothing is placed until all have.
 */
public final class Selections {
  /** As many stored entries as the largest pool's jobs fill. */
  private static final int MOST_ENTRIES = 2_000;

  private final Writers write;
  private final Pool pool;
  private final Journal journal;
  private final JobActions actions;
  private final JobRetries retries;

  public Selections(Writers write, Journal journal, JobActions actions, JobRetries retries) {
    this.write = write;
    this.pool = write.state();
    this.journal = journal;
    this.actions = actions;
    this.retries = retries;
  }

  /** The jobs that match and that the action can apply to, whoever owns them. */
  public static List<Job> matching(Pool pool, ChangeJobs change) {
    JobSelection selection = JobSelection.of(change);
    long lastId = requireNonNullElse(change.getUpToJobId(), Long.MAX_VALUE);
    pool.effort.spend(pool.jobs().size());
    return pool.jobs().stream()
        .filter(
            job ->
                job.id <= lastId
                    && applies(change.getAction(), job)
                    && selection.matches(job.spec(), job.state()))
        .toList();
  }

  private static boolean applies(Action action, Job job) {
    return action == Action.RETRY ? JobRetries.isRetriable(job) : job.verdict() == null;
  }

  public Accepted select(ChangeJobs change, String caller, boolean force, Request request) {
    if (pool.selections().size() > MOST_ENTRIES) {
      throw Refusal.limit(
          "pool %s is still acting on earlier selections; ask again in a moment"
              .formatted(pool.name));
    }
    Action action = change.getAction();
    List<Job> matching = matching(pool, change);
    // A job is older than those that wait for it. It must be retried before them, and cancelled
    // after.
    List<Job> own =
        matching.stream()
            .filter(job -> force || job.spec().getUser().equals(caller))
            .sorted(action == Action.RETRY ? Job.BY_ID : Job.BY_ID.reversed())
            .toList();
    write.selections.add(own, action, caller, request);
    advance();
    int others = matching.size() - own.size();
    return new Accepted(
        (own.isEmpty()
                ? "no job to " + Codes.of(action)
                : verb(action) + " " + Words.count(own.size(), "job"))
            + (others == 0
                ? ""
                : "; left %s of other users, which --force includes"
                    .formatted(Words.count(others, "job"))),
        null);
  }

  private static String verb(Action action) {
    return switch (action) {
      case CANCEL -> "cancelling";
      case HOLD -> "holding";
      case RELEASE -> "releasing";
      default -> "retrying";
    };
  }

  public void advance() {
    while (!pool.selections().isEmpty() && pool.budget.anyLeft()) {
      Selection selection = pool.selections().iterator().next();
      Job job = write.selections.takeNext();
      if (job != null && applies(selection.action(), job)) {
        act(selection, job);
      }
    }
  }

  private void act(Selection selection, Job job) {
    try {
      switch (selection.action()) {
        case CANCEL -> actions.cancel(job, selection.caller());
        case RETRY -> retries.retry(job, null, selection.caller());
        default -> actions.hold(job, selection.action() == Action.HOLD, selection.caller());
      }
    } catch (Refusal refusal) {
      journal.reject(
          null,
          journal.rejection(selection.producer(), selection.requestId(), job.name, null, refusal));
    }
  }
}
