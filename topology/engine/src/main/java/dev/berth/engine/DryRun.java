package dev.berth.engine;

import static java.util.Objects.requireNonNull;

import dev.berth.avro.AttemptStopping;
import dev.berth.avro.Command;
import dev.berth.avro.Event;
import dev.berth.avro.JobOutcome;
import dev.berth.avro.JobSpec;
import dev.berth.avro.Placement;
import dev.berth.avro.Plan;
import dev.berth.avro.PlannedAttempts;
import dev.berth.avro.Rejection;
import dev.berth.avro.Reply;
import dev.berth.avro.Status;
import dev.berth.avro.StopCause;
import dev.berth.engine.events.Accepted;
import dev.berth.engine.io.Outputs;
import dev.berth.engine.io.Store;
import dev.berth.engine.state.Job;
import dev.berth.engine.state.JobSpecs;
import dev.berth.engine.state.Origin;
import dev.berth.engine.state.Pool;
import dev.berth.engine.state.Request;
import dev.berth.engine.state.Writers;
import dev.berth.schemas.files.JobChanges;
import dev.berth.schemas.spec.IdSet;
import dev.berth.schemas.spec.Ids;
import dev.berth.schemas.spec.Refusal;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Answers {@code plan} by running the command on a copy of the engine, which is then dropped. The
 * pool decides nothing meanwhile, so both the copy and the run are bounded.
 */
final class DryRun implements Outputs {
  /** Enough to start about 100,000 instances. A dear copy leaves less, but at least a third. */
  static final long MOST_WORK = 3_000_000;

  private static final int MAX_LISTED = 1_000;

  private record Where(String job, String node) {}

  /** Attempts of one kind, by job and node. */
  private static final class Tallied {
    final Map<Where, IdSet> listed = new LinkedHashMap<>();
    int count;

    void add(String job, String node, int instance) {
      Where where = new Where(job, node);
      count++;
      if (listed.size() < MAX_LISTED || listed.containsKey(where)) {
        listed.computeIfAbsent(where, w -> new IdSet()).add(instance);
      }
    }

    List<PlannedAttempts> list() {
      return listed.entrySet().stream()
          .map(
              entry ->
                  new PlannedAttempts(
                      entry.getKey().job(), entry.getValue().format(20), entry.getKey().node()))
          .toList();
    }
  }

  private final Tallied starts = new Tallied();
  private final Tallied stops = new Tallied();
  private final Tallied evictions = new Tallied();
  private boolean counting;

  /** The store must be up to date. It is only read. */
  static Plan plan(Pool real, Store state, Command command) {
    long before = real.effort.spent();
    Store excerpt = PlanExcerpt.of(real, state, command);
    long copying = real.effort.spent() - before;
    DryRun run = new DryRun();
    Wiring copy = new Wiring(real.name, real.bounds, state, run);
    copy.pool.effort.refusePast(
        Math.max(MOST_WORK / 3, MOST_WORK - copying),
        Refusal.limit(
            "working this plan out would hold pool "
                + real.name
                + " up for too long; plan a smaller change, or try it in `berth simulate`"));
    try {
      copy.load(excerpt);
      copy.write.pool.advanceClock(real.nowMs());
      return run.plan(copy, command);
    } finally {
      real.effort.spend(copy.pool.effort.spent());
    }
  }

  private Plan plan(Wiring copy, Command command) {
    Pool pool = copy.pool;
    Passes passes = new Passes(copy);
    finish(passes);
    counting = true;
    Job present = pool.job(Handlers.jobOf(command));
    JobSpec before = present == null || present.ended() ? null : JobSpecs.whole(pool, present);
    pool.budget.refill();
    Accepted accepted =
        new Handlers(copy).handle(command, new Request(command.getRequestId(), Origin.SHARED, 0));
    passes.settle();
    finish(passes);
    Job job = accepted.job();
    Plan plan = accepted.work();
    if (plan == null) {
      Ids added = job != null && command.getSubmit() != null ? job.instances.ids() : new IdSet();
      plan = Accepted.workList(added, new IdSet(), new IdSet());
    }
    if (job != null) {
      preemptNow(copy.write, passes, job);
      if (copy.reasons.of(job) != null
          && (job.instances.waiting() > job.instances.expected() || job.blockedChange() != null)) {
        plan.setWaiting(copy.explainer.explain(job, null));
      }
      job.instances.forEachObject(
          job.instances.claimed(),
          i -> starts.add(job.name, requireNonNull(i.claim()).node().name, i.id));
    }
    JobSpec wanted = Handlers.specOf(command);
    if (before != null && wanted != null) {
      JobSpec after = JobSpecs.normalise(wanted);
      after.setUser(before.getUser());
      plan.setFields(JobChanges.between(before, after).stream().limit(MAX_LISTED).toList());
    }
    plan.setStarts(starts.list());
    plan.setStops(stops.list());
    plan.setEvictions(evictions.list());
    plan.setStartCount(starts.count);
    plan.setStopCount(stops.count);
    plan.setEvictionCount(evictions.count);
    return plan;
  }

  /** Lets the job act as if it had waited {@code preemptAfter} already. */
  private static void preemptNow(Writers write, Passes passes, Job job) {
    Pool pool = write.state();
    Long afterMs = pool.spec().getPreemptAfterMs();
    if (afterMs != null && job.inLine()) {
      write.jobs.assumeWaitingSince(job, pool.nowMs() - afterMs);
      // The copy's clock stands still, so no pause between rounds would end.
      do {
        write.pool.pausePreemption(pool.nowMs());
      } while (passes.run() || pool.preemptResumeAt() > 0);
    }
  }

  private static void finish(Passes passes) {
    boolean more = true;
    while (more) {
      more = passes.run();
    }
  }

  @Override
  public void event(Event event) {
    AttemptStopping stopping = event.getStopping();
    if (counting && event.getPlaced() != null) {
      starts.add(event.getJob(), event.getNode(), event.getPlaced().getInstance());
    } else if (counting && stopping != null) {
      (stopping.getCause() == StopCause.PREEMPTED ? evictions : stops)
          .add(event.getJob(), event.getNode(), stopping.getInstance());
    }
  }

  @Override
  public void placement(String node, long attemptId, @Nullable Placement placement) {}

  @Override
  public void reply(Reply reply) {}

  @Override
  public void outcome(JobOutcome outcome) {}

  @Override
  public void rejection(Rejection rejection) {}

  @Override
  public void status(String key, @Nullable Status status) {}
}
