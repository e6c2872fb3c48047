package dev.berth.simulator.check;

import dev.berth.avro.GangStyle;
import dev.berth.avro.QueueSpec;
import dev.berth.avro.Reason;
import dev.berth.avro.TaskSpec;
import dev.berth.schemas.spec.IdSet;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/**
 * What must start in one step: a waiting instance, or the minimum of a waiting gang. Which of the
 * reasons for waiting apply to it is worked out from the ledger alone.
 *
 * @param choices the members that it may consist of; none if there are too many ways to tell
 */
record Demand(
    Ledger ledger, KnownJob job, List<List<TaskSpec>> choices, Truth backingOff, Truth gated) {
  /** Trying every way to place more than this would take too long. */
  private static final int MAX_MEMBERS = 8;

  static List<Demand> of(Ledger ledger, KnownJob job, IdSet waiting) {
    Truth gangBackoff = job.gangBackoff.holdsAt(ledger.nowMs);
    boolean leaving = job.live.stream().anyMatch(KnownAttempt::isStopping);
    if (job.isGang() && !waiting.isEmpty() && (leaving || job.live.isEmpty())) {
      return List.of(
          leaving
              ? new Demand(ledger, job, List.of(), Truth.MAYBE, Truth.NO)
              : new Demand(ledger, job, minimum(job, waiting), gangBackoff, Truth.NO));
    }
    List<Demand> demands = new ArrayList<>();
    for (int id : waiting) {
      KnownInstance instance = job.instance(id);
      List<List<TaskSpec>> choices = instance.possible.specs().stream().map(List::of).toList();
      demands.add(
          new Demand(
              ledger,
              job,
              choices,
              gangBackoff.or(instance.backoff.holdsAt(ledger.nowMs)),
              job.isGated(id, ledger)));
    }
    return demands;
  }

  /** Known only if it is all the waiting members, or if they are all alike. */
  private static List<List<TaskSpec>> minimum(KnownJob job, IdSet waiting) {
    List<TaskSpec> members = new ArrayList<>();
    waiting.forEach(id -> members.addAll(job.instance(id).possible.specs()));
    int needs = Math.max(1, job.gangNeeds(waiting));
    boolean known =
        members.size() == waiting.size()
            && needs <= Math.min(MAX_MEMBERS, members.size())
            && (needs == members.size() || members.stream().distinct().count() == 1);
    return known ? List.of(members.subList(0, needs)) : List.of();
  }

  /** For the reasons that do not depend on where room is kept. */
  Truth applies(Reason reason) {
    return switch (reason) {
      case UNSATISFIABLE ->
          job.isDelayedAt(ledger.nowMs)
              ? Truth.NO
              : whichever(this::isUnsatisfiable).and(gated == Truth.NO ? Truth.YES : Truth.MAYBE);
      case HELD -> Truth.of(job.held);
      case DELAYED -> Truth.of(job.isDelayedAt(ledger.nowMs));
      case DEPENDENCY -> job.waitsForDependency().or(gated);
      case SERIAL -> Truth.of(ledger.awaitsTurn(job));
      case BACKOFF -> backingOff;
      case JOB_LIMIT -> whichever(members -> ledger.atJobLimit(job, members.size()));
      case USER_LIMIT -> whichever(members -> ledger.overUserMax(job, sum(members), any -> true));
      case QUEUE_MAX -> whichever(members -> ledger.overQueueMax(job, sum(members), any -> true));
      case RESERVED, NO_ROOM, UNKNOWN -> Truth.MAYBE;
    };
  }

  /** Whether it makes its user active. */
  Truth isReady() {
    Truth unsatisfiable = applies(Reason.UNSATISFIABLE);
    // A soft gang's other members will be able to start, whatever becomes of this one.
    boolean mixed = isSoftGang() && job.spec.getRoles().size() > 1;
    return (mixed ? unsatisfiable.and(Truth.MAYBE) : unsatisfiable)
        .or(applies(Reason.HELD))
        .or(applies(Reason.DELAYED))
        .or(applies(Reason.DEPENDENCY))
        .or(applies(Reason.SERIAL))
        .or(backingOff)
        .not();
  }

  Truth fitsIn(List<FreeRoom> rooms) {
    boolean tiedToOthers =
        job.isGang() && !job.live.isEmpty() && job.spec.getGang().getWithin() != null;
    return whichever(
        members -> {
          boolean spread = members.stream().anyMatch(task -> !task.getMaxPer().isEmpty());
          return fit(members, rooms).and(spread || tiedToOthers ? Truth.MAYBE : Truth.YES);
        });
  }

  boolean hasQuota() {
    return ledger.quotas().line(job.queue).stream().anyMatch(Demand::isLimited);
  }

  private static boolean isLimited(QueueSpec queue) {
    return queue.getMax() != null
        || queue.getUserMax() != null
        || !queue.getGroupMax().isEmpty()
        || queue.getMaxRunningJobs() != null;
  }

  private boolean isSoftGang() {
    return job.isGang() && job.spec.getGang().getStyle() == GangStyle.SOFT;
  }

  private Truth whichever(Function<List<TaskSpec>, Truth> question) {
    return Truth.whichever(choices, question);
  }

  private Truth isUnsatisfiable(List<TaskSpec> members) {
    if (members.size() > 1 && isSoftGang()) {
      Truth alone =
          members.stream().map(one -> isUnsatisfiable(List.of(one))).reduce(Truth.NO, Truth::or);
      return job.spec.getGang().getTimeoutMs() == null ? alone.or(Truth.MAYBE) : alone;
    }
    List<FreeRoom> empty =
        ledger.nodes.values().stream()
            .filter(KnownNode::isExpected)
            .map(node -> new FreeRoom(node, List.of()))
            .toList();
    // A percentage is of less while a drained node is switched off.
    boolean anyOff =
        ledger.nodes.values().stream().anyMatch(node -> node.isExpected() && !node.isLive());
    return fit(members, empty)
        .not()
        .or(
            ledger
                .overQueueMax(job, sum(members), none -> false)
                .and(anyOff ? Truth.MAYBE : Truth.YES))
        .or(ledger.overUserMax(job, sum(members), none -> false));
  }

  private Truth fit(List<TaskSpec> members, List<FreeRoom> all) {
    List<FreeRoom> rooms = all.stream().filter(room -> ledger.admits(room.node, job)).toList();
    if (members.size() == 1) {
      return Truth.of(rooms.stream().anyMatch(room -> room.fits(members.get(0))));
    }
    if (members.stream()
        .anyMatch(task -> FreeRoom.perDevice(FreeRoom.needs(task)) % FreeRoom.DEVICE != 0)) {
      return Truth.MAYBE;
    }
    String within = job.spec.getGang().getWithin();
    boolean fits =
        within == null
            ? FreeRoom.fitTogether(members, rooms)
            : FreeRoom.fitWithin(members, rooms, within);
    boolean spread = members.stream().anyMatch(task -> !task.getMaxPer().isEmpty());
    return Truth.of(fits).and(spread ? Truth.MAYBE : Truth.YES);
  }

  private static Map<String, Long> sum(List<TaskSpec> members) {
    Map<String, Long> sum = new HashMap<>();
    members.forEach(task -> FreeRoom.add(sum, FreeRoom.needs(task), 1));
    return sum;
  }
}
