package dev.berth.engine.jobs;

import static java.util.Objects.requireNonNull;

import dev.berth.avro.Condition;
import dev.berth.avro.JobChange;
import dev.berth.avro.JobEnded;
import dev.berth.avro.JobState;
import dev.berth.avro.Rejection;
import dev.berth.avro.RejectionCode;
import dev.berth.avro.StopCause;
import dev.berth.engine.journal.Journal;
import dev.berth.engine.journal.Words;
import dev.berth.engine.model.Attempt;
import dev.berth.engine.model.EntryKeys;
import dev.berth.engine.model.Instance;
import dev.berth.engine.model.Instances;
import dev.berth.engine.model.Job;
import dev.berth.engine.model.Pool;
import dev.berth.engine.model.Time;
import dev.berth.engine.queues.QueueTree;
import dev.berth.engine.queues.ShortOrder;
import dev.berth.schemas.spec.Codes;
import dev.berth.schemas.spec.IdSet;
import dev.berth.schemas.spec.Refusal;
import dev.berth.schemas.wire.Keys;
import java.util.Collection;
import java.util.TreeMap;
import java.util.TreeSet;

/** Brings jobs to their end, tells the jobs that wait for them, and forgets them after a day. */
public final class Lifecycle {
  private static final long VISIBLE_MS = 24 * 3_600_000L;
  private static final int MAX_VISIBLE = 100_000;

  private final Pool pool;
  private final Journal journal;
  private final Tasks tasks;
  private final Line line;
  private final QueueTree queues;

  public Lifecycle(Pool pool, Journal journal, Tasks tasks, Line line, QueueTree queues) {
    this.pool = pool;
    this.journal = journal;
    this.tasks = tasks;
    this.line = line;
    this.queues = queues;
  }

  /** Drops the job's waiting instances. It ends in this state once nothing of it runs. */
  void decide(Job job, JobState verdict, String message) {
    job.verdict = verdict;
    job.message = message;
    tasks.dropClaims(job, instance -> true);
    pool.changes.publishTasks(job);
    pool.changes.touch(job);
  }

  void giveBack(Job job, Rejection rejection) {
    journal.reject(job, rejection);
    decide(job, JobState.REJECTED, rejection.getMessage());
  }

  void cancel(Job job, String caller, String message) {
    journal.changed(job, JobChange.CANCELLED, caller, message);
    decide(job, JobState.CANCELLED, message);
    job.liveRuns.stream()
        .filter(run -> run.verdict != JobState.CANCELLED)
        .forEach(run -> cancel(run, caller, message));
  }

  /** Takes instances out of a job. {@link #sweep} stops their attempts. */
  public void remove(Job job, IdSet ids) {
    tasks.dropClaims(job, instance -> ids.contains(instance.id));
    job.instances.exclude(ids);
    publish(job, ids);
  }

  public void include(Job job, IdSet ids) {
    job.instances.include(ids);
    publish(job, ids);
  }

  private void publish(Job job, IdSet ids) {
    job.instances.forEachObject(
        ids, instance -> job.unpublishedChunks.add(instance.id / Pool.STATUS_CHUNK));
    pool.changes.touch(job);
  }

  /**
   * Stops what should no longer run and ends back-offs that are over, as far as the budget goes.
   * The state itself says where to go on. Returns when there is more to do.
   */
  public long sweep(Job job) {
    Instances instances = job.instances;
    boolean cancelled = job.verdict == JobState.CANCELLED;
    IdSet doomed = cancelled ? instances.running : instances.unwanted;
    while (!doomed.isEmpty() && pool.budget > 0) {
      Attempt attempt = instances.attemptOf(doomed.first());
      if (cancelled) {
        tasks.stop(attempt, StopCause.CANCELLED, job.message);
      } else if (job.inUpdate(attempt.instance)) {
        tasks.stop(attempt, StopCause.UPDATED, "removed by an update");
      } else {
        tasks.stop(attempt, StopCause.KILLED, "removed from the job");
      }
    }
    long wakeMs = doomed.isEmpty() ? Time.NEVER : pool.nowMs;
    while (job.verdict == null && !instances.backingOff.isEmpty()) {
      Instance instance = instances.backingOff.first();
      if (instance.backoffUntilMs > pool.nowMs || pool.budget <= 0) {
        return Math.min(wakeMs, instance.backoffUntilMs);
      }
      pool.change(instance, () -> instance.backoffUntilMs = Time.NONE);
      pool.budget--;
    }
    return wakeMs;
  }

  /** Ends the job if nothing of it is left to run. Returns whether it did. */
  public boolean endIfDone(Job job) {
    Instances instances = job.instances;
    boolean endless = job.service() || job.spec.getCron() != null;
    if (instances.occupied > 0
        || !job.liveRuns.isEmpty()
        || (job.verdict == null && (endless || instances.waiting() > 0))) {
      return false;
    }
    if (job.verdict == null) {
      if (instances.ids.isEmpty()) {
        job.verdict = JobState.CANCELLED;
        job.message = "all its instances were killed";
      } else {
        job.verdict = instances.failed.isEmpty() ? JobState.SUCCEEDED : JobState.FAILED;
        job.message = instances.failed.isEmpty() ? "" : describeFailures(job);
        ShortOrder.learn(pool, job);
      }
    }
    end(job);
    return true;
  }

  static String describeFailures(Job job) {
    IdSet failed = job.instances.failed;
    Instance first = job.instances.get(failed.first());
    String cause = requireNonNull(first.last).getMessage();
    return failed.size() == 1
        ? "instance %d failed: %s".formatted(first.id, cause)
        : "%s failed; the first: %s".formatted(Words.instances(failed), cause);
  }

  private void end(Job job) {
    job.endedMs = pool.nowMs;
    line.advance(job);
    pool.wake(job, Time.NEVER);
    pool.movers.remove(job);
    pool.ended.add(job);
    queues.leave(job.member);
    job.awaited.keySet().forEach(name -> stopAwaiting(job, name));
    if (job.parent != null) {
      job.parent.liveRuns = job.parent.liveRuns.stream().filter(run -> run != job).toList();
      pool.changes.touch(job.parent);
      job.parent = null;
    }
    pool.changes.touch(job);
    JobEnded ended =
        new JobEnded(
            job.requestId, job.verdict, job.instances.failed.format(Words.MAX_RANGES), job.message);
    journal.event(job, null, event -> event.setEnded(ended));
    TreeSet<Job> dependents = pool.dependents.remove(job.name);
    if (dependents != null) {
      dependents.forEach(dependent -> resolve(dependent, job));
    }
  }

  private void stopAwaiting(Job job, String name) {
    pool.dependents.computeIfPresent(
        name, (n, jobs) -> jobs.remove(job) && jobs.isEmpty() ? null : jobs);
  }

  /** Refuses an {@code after} that names a job which does not exist. */
  void checkKnown(Collection<String> names) {
    for (String name : names) {
      if (!pool.jobs.containsKey(name)) {
        throw new Refusal(
            RejectionCode.UNKNOWN_JOB,
            "after: pool %s has no job %s; submit that job first".formatted(pool.name, name));
      }
    }
  }

  /** Starts to wait for the jobs in {@code awaited}. Those that have ended count at once. */
  void await(Job job) {
    for (String name : new TreeSet<>(job.awaited.keySet())) {
      Job other = requireNonNull(pool.jobs.get(name));
      if (other.ended()) {
        resolve(job, other);
      }
    }
    listAsDependent(job);
  }

  public void listAsDependent(Job job) {
    job.awaited
        .keySet()
        .forEach(
            name -> pool.dependents.computeIfAbsent(name, n -> new TreeSet<>(Job.BY_ID)).add(job));
  }

  private void resolve(Job job, Job ended) {
    if (job.verdict != null) {
      return;
    }
    Condition condition = requireNonNull(job.awaited.get(ended.name));
    JobState state = requireNonNull(ended.verdict);
    // A job that never got past its own dependencies takes all that depend on it along.
    boolean neverRan = state == JobState.REJECTED && ended.dependencyFailed;
    boolean met =
        switch (condition) {
          case SUCCESS -> state == JobState.SUCCEEDED;
          case FAILURE -> state == JobState.FAILED || state == JobState.REJECTED;
          case END, UNKNOWN -> true;
        };
    if (met && !neverRan) {
      job.awaited = new TreeMap<>(job.awaited);
      job.awaited.remove(ended.name);
      pool.changes.touch(job);
      return;
    }
    job.dependencyFailed = true;
    String message =
        "it waits for the %s of %s, which ended %s%s; mend that job, then retry this one"
            .formatted(
                Codes.of(condition),
                ended.name,
                Codes.of(state),
                neverRan ? " without running" : "");
    giveBack(job, journal.rejection(job, RejectionCode.DEPENDENCY_FAILED, message));
  }

  /** When the oldest ended job is to be forgotten. */
  public long nextExpiryMs() {
    if (pool.ended.isEmpty()) {
      return Time.NEVER;
    }
    return pool.ended.size() > MAX_VISIBLE ? pool.nowMs : pool.ended.first().endedMs + VISIBLE_MS;
  }

  public void expire() {
    while (nextExpiryMs() <= pool.nowMs && pool.budget > 0) {
      Job job = pool.ended.first();
      forget(job);
      journal.unpublish(Keys.jobStatus(pool.name, job.name));
    }
  }

  /** Removes an ended job from the heap, the store and the status of tasks. */
  void forget(Job job) {
    pool.ended.remove(job);
    pool.jobs.remove(job.name);
    job.forgotten = true;
    job.variants.forEach(variant -> pool.templates.release(variant.template));
    pool.changes.unsavedEntries.put(EntryKeys.job(job.id), null);
    job.instances.chunks(Instances.CHUNK).stream()
        .filter(chunk -> chunk > 0)
        .forEach(chunk -> pool.changes.unsavedEntries.put(EntryKeys.chunk(job.id, chunk), null));
    IdSet published = job.instances.chunks(Pool.STATUS_CHUNK);
    published.stream()
        .forEach(chunk -> journal.unpublish(Keys.taskStatus(pool.name, job.id, chunk)));
    pool.budget -= 1 + published.size();
  }
}
