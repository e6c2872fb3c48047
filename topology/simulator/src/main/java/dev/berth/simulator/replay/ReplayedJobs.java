package dev.berth.simulator.replay;

import dev.berth.avro.Action;
import dev.berth.avro.ChangeJob;
import dev.berth.avro.Command;
import dev.berth.avro.Condition;
import dev.berth.avro.Event;
import dev.berth.avro.JobChange;
import dev.berth.avro.JobChanged;
import dev.berth.avro.JobSpec;
import dev.berth.avro.Rejection;
import dev.berth.avro.RejectionCode;
import dev.berth.avro.UpdateJob;
import dev.berth.avro.UpdateState;
import dev.berth.engine.Engine;
import dev.berth.engine.state.JobSpecs;
import dev.berth.schemas.spec.Specs;
import dev.berth.simulator.cluster.Messages;
import dev.berth.simulator.cluster.NodeSpec;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Stands in for the users. They submit and change jobs when they really did. A change that needs
 * the job to have got somewhere, such as a retry, waits until it has.
 */
final class ReplayedJobs {
  /** Carries a command out, and returns its refusal, if any. */
  interface Sender {
    @Nullable Rejection send(Command command, boolean verified);
  }

  static final class Job {
    /** For a run that the log lacks, this is its cron job. */
    final LoggedJob logged;

    final long key;
    final String name;
    private final Deque<Input.Change> postponed = new ArrayDeque<>(0);
    private JobSpec spec;
    private boolean live = true;
    private int updates;
    private @Nullable UpdateState updateState;

    private Job(LoggedJob logged, long key, JobSpec spec) {
      this.logged = logged;
      this.key = key;
      this.name = spec.getName();
      this.spec = spec;
    }

    private boolean tooEarlyFor(Input.Change change) {
      boolean moving =
          updateState == UpdateState.ROLLING || updateState == UpdateState.ROLLING_BACK;
      return change.is(Action.RETRY)
          || (change.is(Action.RESUME) && moving)
          || (change.beginsUpdate() && (moving || updateState == UpdateState.PAUSED));
    }

    LoggedJob.Tries tries(int instance) {
      return logged.tries(instance, updates);
    }
  }

  private final String pool;
  private final Engine engine;
  private final Sender sender;
  private final PoolLog log;
  private final Tally tally;
  private final Map<String, Job> byName = new HashMap<>();
  private final Map<LoggedJob, Job> byLogged = new HashMap<>();
  private final Set<Job> movedOn = new LinkedHashSet<>();
  private @Nullable LoggedJob arriving;
  private int renamed;

  ReplayedJobs(String pool, Engine engine, Sender sender, PoolLog log, Tally tally) {
    this.pool = pool;
    this.engine = engine;
    this.sender = sender;
    this.log = log;
    this.tally = tally;
  }

  void submit(LoggedJob job, long nowMs) {
    if (job.cutOff && job.schedule) {
      // Its runs arrive by themselves.
      return;
    }
    JobSpec spec = asWritten(job, job.submitted);
    // The last job of this name may take longer than it did.
    while (byName.containsKey(spec.getName()) && byName.get(spec.getName()).live) {
      spec.setName(
          job.name().substring(0, Math.min(job.name().length(), 30)) + ".again-" + ++renamed);
    }
    Specs.setQueue(spec, job.routed ? Specs.DEFAULT_QUEUE : spec.getQueue());
    spec.setWantsDefaultQueue(spec.getWantsDefaultQueue() && !job.routed);
    spec.setAfter(dependencies(job));
    if (job.cutOff
        && job.firstReadyMs != NodeSpec.NEVER
        && spec.getDelayMs() == null
        && spec.getStartAtMs() == null) {
      spec.setDelayMs(Math.max(0, job.firstReadyMs - nowMs));
    }
    arriving = job;
    if (sender.send(Messages.submit(pool, spec), job.verified) != null) {
      tally.refused(job, nowMs);
    }
  }

  /** A copy of a logged spec, without what the pool's settings added and what cannot be judged. */
  private JobSpec asWritten(LoggedJob job, JobSpec logged) {
    JobSpec spec =
        job.limitFromQueue
            ? LoggedSpecs.withoutQueueLimit(logged, job.submitted)
            : JobSpecs.copy(logged);
    return log.nodes.labelsKnown() ? spec : LoggedSpecs.withoutLabels(spec);
  }

  private Map<String, Condition> dependencies(LoggedJob job) {
    Map<String, Condition> after = new LinkedHashMap<>();
    job.after.forEach(
        (logged, condition) -> {
          Job other = byLogged.get(logged);
          if (other == null && !logged.scheduled && !logged.cutOff) {
            // It was refused, and so this one will be.
            after.put(logged.name(), condition);
          } else if (other != null && (other.live || engine.job(other.name) != null)) {
            after.put(other.name, condition);
          } else {
            log.unknowns.add(Unknowns.Kind.DEPENDENCIES, job.name() + " after " + logged.name());
          }
        });
    return after;
  }

  void change(Input.Change change) {
    Job job = byLogged.get(change.job());
    if (job == null || byName.get(job.name) != job) {
      if (change.job().scheduled) {
        log.unknowns.add(Unknowns.Kind.CHANGES, change.job().name() + " had not begun");
      }
      return;
    }
    if (change.is(Action.CANCEL)) {
      job.postponed.clear();
    }
    if ((change.beginsUpdate() && !job.postponed.isEmpty()) || !make(job, change)) {
      job.postponed.add(change);
    }
  }

  /** Returns false if it is too early. */
  private boolean make(Job job, Input.Change change) {
    if (job.live && job.tooEarlyFor(change)) {
      return false;
    }
    if (!job.live && (!change.is(Action.RETRY) || engine.job(job.name) == null)) {
      return true;
    }
    job.updates = change.updates();
    Rejection refusal = sender.send(command(job, change), job.logged.verified);
    if (refusal != null && refusal.getCode() != RejectionCode.JOB_ENDED) {
      log.unknowns.add(Unknowns.Kind.CHANGES, job.name + ": " + refusal.getMessage());
    }
    return true;
  }

  private Command command(Job job, Input.Change change) {
    Command command = Messages.envelope(pool);
    command.setCaller(job.spec.getUser());
    JobSpec wanted = change.spec();
    if (wanted != null) {
      JobSpec spec = asWritten(job.logged, wanted);
      spec.setName(job.name);
      Specs.setQueue(spec, job.spec.getQueue());
      Map<String, Condition> after = new HashMap<>(job.spec.getAfter());
      after
          .keySet()
          .removeIf(
              name ->
                  !wanted
                      .getAfter()
                      .containsKey(
                          byName.containsKey(name) ? byName.get(name).logged.name() : name));
      spec.setAfter(after);
      command.setUpdate(new UpdateJob(spec, change.only()));
    } else {
      ChangeJob action = Objects.requireNonNull(change.action());
      action.setJob(job.name);
      action.setTaskFrom(
          action.getTaskFrom() == null ? null : asWritten(job.logged, action.getTaskFrom()));
      command.setChange(action);
    }
    return command;
  }

  /** Makes the postponed changes whose time has come. Returns whether there may have been any. */
  boolean catchUp() {
    if (movedOn.isEmpty()) {
      return false;
    }
    List<Job> jobs = List.copyOf(movedOn);
    movedOn.clear();
    for (Job job : jobs) {
      job.postponed.removeIf(change -> make(job, change));
    }
    return true;
  }

  /** Follows the engine's events. Returns the job that this one is about, if any. */
  @Nullable Job observe(Event event) {
    if (event.getSubmitted() != null) {
      return submitted(event);
    }
    if (event.getJobId() == null) {
      LoggedJob run =
          event.getRejected() == null || event.getJob() == null
              ? null
              : log.jobs.named(event.getJob());
      if (run != null && run.scheduled && !byLogged.containsKey(run)) {
        tally.refused(run, event.getTimeMs());
      }
      return null;
    }
    Job job = Objects.requireNonNull(byName.get(event.getJob()));
    JobChanged changed = event.getChanged();
    if (changed != null) {
      job.live |= changed.getChange() == JobChange.RETRIED;
      job.spec = Objects.requireNonNullElse(changed.getSpec(), job.spec);
    } else if (event.getEnded() != null || event.getUpdate() != null) {
      job.live &= event.getEnded() == null;
      job.updateState = event.getUpdate() == null ? null : event.getUpdate().getState();
      if (!job.postponed.isEmpty()) {
        movedOn.add(job);
      }
    }
    return job;
  }

  private Job submitted(Event event) {
    JobSpec spec = event.getSubmitted().getSpec();
    Job parent = byName.get(event.getSubmitted().getCronJob());
    LoggedJob logged =
        parent == null
            ? Objects.requireNonNull(arriving)
            : parent.logged.runs.get(spec.getName().substring(parent.name.length()));
    Job job =
        logged != null
            ? new Job(logged, logged.key, spec)
            : new Job(Objects.requireNonNull(parent).logged, -event.getJobId(), spec);
    if (logged != null) {
      byLogged.put(logged, job);
    }
    byName.put(job.name, job);
    return job;
  }
}
