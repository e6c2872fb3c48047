package dev.berth.simulator.check;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.berth.avro.Action;
import dev.berth.avro.ChangeJob;
import dev.berth.avro.JobSpec;
import dev.berth.avro.Placement;
import dev.berth.avro.TaskSpec;
import dev.berth.avro.UpdateState;
import dev.berth.avro.UpdateStatus;
import dev.berth.schemas.spec.IdSet;
import dev.berth.schemas.spec.Specs;
import dev.berth.simulator.check.KnownInstance.Possible;
import dev.berth.simulator.check.KnownUpdate.Move;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Invariant 6 and the batch bound, for one job. The work list is worked out here from the command
 * alone. An instance on it may have either spec until the update is over; any other keeps its own.
 */
final class UpdateRules {
  private final KnownJob job;
  private final Map<Integer, KnownUpdate> byNumber = new HashMap<>();
  private final Set<Integer> awaitingReplacement = new HashSet<>();
  private @Nullable KnownUpdate latest;
  private Possible everySpec;
  private int largestBatch;
  private int mostFailures;

  UpdateRules(KnownJob job) {
    this.job = job;
    this.everySpec = Possible.ABSENT.or(Possible.only(job.spec.getTask()));
    this.mostFailures = maxFailures(job.spec);
    this.largestBatch = Collections.max(batches(job.spec));
  }

  boolean isUnderWay() {
    return byNumber.values().stream().anyMatch(KnownUpdate::isActive);
  }

  void updateAccepted(JobSpec given, @Nullable String only, @Nullable Integer number) {
    // A batch job keeps the limit that its queue gave it.
    JobSpec wanted =
        job.isService() || job.isSchedule()
            ? given
            : Amendment.ofDefault(Specs.tasks(job.spec).get(0).getTimeLimitMs()).apply(given);
    everySpec = everySpec.or(Possible.only(wanted.getTask()));
    largestBatch = Math.max(largestBatch, Collections.max(batches(wanted)));
    mostFailures = Math.max(mostFailures, maxFailures(wanted));
    job.dependencies.removeIf(dependency -> !wanted.getAfter().containsKey(dependency.job().name));
    KnownUpdate update = new KnownUpdate(false, batches(wanted), largestBatch);
    update.specBefore = job.spec;
    IdSet scope = scope(only, Specs.instances(wanted));
    begin(update, scope, id -> Possible.only(KnownJob.taskOf(wanted, id)), number);
    job.spec = wanted;
    job.specs.add(wanted);
  }

  private void amend(Amendment amendment) {
    job.spec = amendment.apply(job.spec);
    job.specs.add(job.spec);
    everySpec = amendment.apply(0, everySpec);
    job.instances.forEach(
        (id, instance) -> instance.possible = amendment.apply(id, instance.possible));
    for (KnownAttempt attempt : job.live) {
      attempt.placement =
          Placement.newBuilder(attempt.placement)
              .setTask(amendment.ofTask().apply(attempt.placement.getInstance(), attempt.task()))
              .build();
    }
    for (KnownUpdate update : byNumber.values()) {
      update.specBefore = update.specBefore == null ? null : amendment.apply(update.specBefore);
      update.moves.replaceAll(
          (id, move) -> new Move(amendment.apply(id, move.from()), amendment.apply(id, move.to())));
    }
  }

  /** A replacement has ended while the old attempt serves, so its instance may keep either spec. */
  void calledOff(KnownAttempt replacement) {
    int id = replacement.placement.getInstance();
    Possible kept = Possible.only(requireNonNull(replacement.instance().outgoing).task());
    allow(id, kept);
    if (latest != null) {
      latest.moves.computeIfPresent(
          id, (same, move) -> new Move(move.from().or(kept), move.to().or(kept)));
    }
  }

  void changeAccepted(ChangeJob change, @Nullable Integer number) {
    boolean specIsKnown = byNumber.values().stream().allMatch(KnownUpdate::isDone);
    List<Integer> batches = specIsKnown ? batches(job.spec) : List.of(largestBatch);
    KnownUpdate update =
        new KnownUpdate(change.getAction() == Action.RESTART, batches, largestBatch);
    switch (change.getAction()) {
      case KILL -> scope(change.getOnly(), 0).forEach(this::kill);
      case RESTART -> {
        KnownUpdate last = number == null ? null : byNumber.get(number - 1);
        update.earlier = last == null || last.state == UpdateState.ROLLED_BACK ? null : last;
        begin(update, scope(change.getOnly(), 0), this::asItIs, number);
      }
      case SET -> {
        amend(Amendment.of(change.getSettings()));
        job.queue = requireNonNullElse(change.getSettings().getQueue(), job.queue);
      }
      case RETRY -> {
        if (change.getTaskFrom() != null) {
          amend(Amendment.ofRetry(job, change.getTaskFrom()));
        }
      }
      case SCALE -> {
        int count = change.getInstances();
        begin(
            update, scope(null, count), id -> id < count ? scaledUp(id) : Possible.ABSENT, number);
      }
      default -> {}
    }
  }

  void progressed(UpdateStatus status) {
    KnownUpdate update = byNumber.get(status.getNumber());
    if (update == null) {
      throw Rule.UPDATE_SCOPE.broken("nobody asked for update {} of {}", status.getNumber(), job);
    }
    latest = update;
    UpdateState state = status.getState();
    boolean turns = state == UpdateState.ROLLING_BACK || state == UpdateState.ROLLED_BACK;
    if (turns && !update.backwards) {
      update.backwards = true;
      for (KnownUpdate earlier = update.earlier; earlier != null; earlier = earlier.earlier) {
        update.moves.putAll(earlier.isRestart && !earlier.backwards ? Map.of() : earlier.moves);
        update.specBefore = earlier.specBefore;
      }
      job.spec = update.specBefore == null ? job.spec : update.specBefore;
      update.down.clear();
      update.moves.forEach((id, move) -> allow(id, move.from()));
    }
    if (state != update.state) {
      awaitingReplacement.clear();
    }
    update.state = state;
    if (state == UpdateState.DONE || state == UpdateState.ROLLED_BACK) {
      finish(update);
    }
  }

  void placing(KnownAttempt attempt) {
    Possible possible = job.spec.getEveryNode() ? everySpec : attempt.instance().possible;
    Rule.UPDATE_SCOPE.require(
        possible.allows(attempt.task()),
        "{} runs {}, but its instance has {}",
        attempt,
        attempt.task(),
        possible.specs());
    awaitingReplacement.remove(attempt.placement.getInstance());
  }

  void stopping(KnownAttempt attempt) {
    int id = attempt.placement.getInstance();
    Integer most = job.spec.getMaxRunning();
    if ((most != null && job.instancesWith(one -> !one.isStopping()) > most)
        || (job.spec.getEveryNode() && isUnderWay())) {
      return;
    }
    KnownUpdate update = latest;
    Move move = update == null ? null : update.moves.get(id);
    if (update == null || move == null) {
      throw Rule.UPDATE_SCOPE.broken("{} is stopped, and is on no update's work list", attempt);
    }
    Possible target = update.target(move);
    Rule.UPDATE_SCOPE.require(
        update.isRestart || !target.isOnly(attempt.task()),
        "{} is stopped, though it has the spec that it is to get",
        attempt);
    if (!target.absent() && !move.from().absent() && !move.to().absent()) {
      update.touched.add(id);

      update.down.add(id);
      awaitingReplacement.add(id);
      Rule.BATCH_BOUND.require(
          update.down.size() <= update.batchBound(),
          "{} has the instances {} down, with batches of {}",
          job,
          update.down,
          update.batches);
      DisruptionRules.updating(attempt, update.largestBatchEver, mostFailures);
    }
  }

  /** An attempt of the instance has come up, or has ended by itself. */
  void ran(KnownAttempt attempt) {
    if (latest != null && !attempt.isStopping()) {
      latest.down.remove(attempt.placement.getInstance());
    }
  }

  void plansUpset() {
    awaitingReplacement.clear();
  }

  /** To be called while no room in the pool is still being vacated. */
  void requireReplacements() {
    Rule.REPLACEMENT.require(
        awaitingReplacement.isEmpty(),
        "the instances {} of {} were stopped, and nothing replaces them",
        awaitingReplacement,
        job);
  }

  private void begin(
      KnownUpdate update, IdSet scope, IntFunction<Possible> target, @Nullable Integer number) {
    for (KnownAttempt attempt : job.live) {
      if (!attempt.isStopping() && !job.spec.getEveryNode()) {
        attempt.instance().possible = Possible.only(attempt.task());
      }
    }
    for (int id : scope) {
      Move move = new Move(asItIs(id), target.apply(id));
      if (update.isRestart || !isSettledAt(move)) {
        update.moves.put(id, move);
        allow(id, move.to());
      }
    }
    latest = update;
    if (number == null || byNumber.putIfAbsent(number, update) != null) {
      finish(update);
    }
  }

  private static boolean isSettledAt(Move move) {
    List<TaskSpec> wanted = move.to().specs();
    return wanted.isEmpty()
        ? move.from().specs().isEmpty()
        : !move.to().absent() && wanted.size() == 1 && move.from().isOnly(wanted.get(0));
  }

  private void finish(KnownUpdate update) {
    update.moves.forEach(
        (id, move) -> {
          KnownInstance instance = job.instance(id);
          instance.possible = update.target(move);
          instance.exitedZero &= !instance.possible.absent();
        });
  }

  /** An update may or may not bring back an instance that was killed after it began. */
  private void kill(int id) {
    job.instance(id).possible = isUnderWay() ? asItIs(id).or(Possible.ABSENT) : Possible.ABSENT;
    job.instance(id).exitedZero = false;
    for (KnownUpdate update : byNumber.values()) {
      update.down.remove(id);
      update.moves.computeIfPresent(
          id,
          (same, move) -> new Move(move.from().or(Possible.ABSENT), move.to().or(Possible.ABSENT)));
    }
  }

  private void allow(int id, Possible more) {
    job.instance(id).possible = asItIs(id).or(more);
  }

  private Possible asItIs(int id) {
    return job.instance(id).possible;
  }

  /** Scaling changes no instance's spec. The rules leave open which one a new instance gets. */
  private Possible scaledUp(int id) {
    return asItIs(id).absent() ? asItIs(id).or(everySpec) : asItIs(id);
  }

  /** The instances of a service for every node come and go with the nodes, and are not followed. */
  private IdSet scope(@Nullable String only, int count) {
    if (job.spec.getEveryNode()) {
      return new IdSet();
    }
    if (only != null) {
      return IdSet.parse(only);
    }
    IdSet all = IdSet.range(0, count);
    job.instances.keySet().forEach(all::add);
    return all;
  }

  private static int maxFailures(JobSpec spec) {
    return spec.getUpdate() == null ? 0 : spec.getUpdate().getMaxFailures();
  }

  private static List<Integer> batches(JobSpec spec) {
    return spec.getUpdate() == null ? List.of(1) : spec.getUpdate().getBatch();
  }
}
