package dev.berth.simulator.check;

import dev.berth.avro.JobStatus;
import dev.berth.avro.NodeState;
import dev.berth.avro.NodeStatus;
import dev.berth.avro.QueueSpec;
import dev.berth.avro.QueueStatus;
import dev.berth.avro.Reason;
import dev.berth.schemas.spec.IdSet;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Invariant 7, and who is active. A job's reason must be possible for one of its waiting instances,
 * no earlier reason may be certain for all of them, and nothing may wait that could start now.
 */
final class ReasonRules {
  private static final List<Reason> BEFORE_ROOM =
      List.of(
          Reason.UNSATISFIABLE,
          Reason.HELD,
          Reason.DELAYED,
          Reason.DEPENDENCY,
          Reason.SERIAL,
          Reason.BACKOFF,
          Reason.JOB_LIMIT,
          Reason.USER_LIMIT,
          Reason.QUEUE_MAX);

  private record Member(String queue, String user) {
    /** A leaf may have removed children, whose jobs are still finishing. */
    boolean isIn(QueueStatus leaf, String name) {
      return user.equals(name) && (queue + ".").startsWith(leaf.getPath() + ".");
    }
  }

  private final Ledger ledger;
  private final AttemptRules attempts;
  private final EngineViews views;
  private final Map<Member, Truth> active = new HashMap<>();

  /** On ready nodes where no room is kept for anyone. */
  private final List<FreeRoom> openRooms = new ArrayList<>();

  private boolean roomIsKept;

  private ReasonRules(Ledger ledger, AttemptRules attempts, EngineViews views) {
    this.ledger = ledger;
    this.attempts = attempts;
    this.views = views;
    for (NodeStatus node : views.nodes()) {
      roomIsKept |= !node.getReservedFor().isEmpty();
      KnownNode known = ledger.node(node.getName());
      boolean ready = node.getState() == NodeState.READY;
      Rule.REASON.require(
          !ready
              || node.getBlockedBy().isEmpty()
              || known.deaf
              || known.everUnfit
              || known.faultedLaunches >= 5,
          "{} takes no work, with no cause: {}",
          known,
          node.getBlockedBy());
      if (ready && node.getBlockedBy().isEmpty() && node.getReservedFor().isEmpty()) {
        openRooms.add(ledger.room(known));
      }
    }
    roomIsKept |= views.queues().stream().anyMatch(queue -> !queue.getReservedFor().isEmpty());
  }

  static void check(Ledger ledger, AttemptRules attempts, EngineViews views) {
    ReasonRules rules = new ReasonRules(ledger, attempts, views);
    views.jobs().forEach(rules::job);
    views.queues().stream().filter(QueueStatus::getLeaf).forEach(rules::activeUsers);
  }

  private void job(EngineViews.Job view) {
    JobStatus status = view.status();
    KnownJob job = ledger.job(status.getJobId());
    if (job.end != null || job.cancelled) {
      Rule.REASON.require(status.getWaiting() == 0, "{} is over, and still waits", job);
      return;
    }
    if (job.isSchedule()) {
      return;
    }
    Member member = new Member(job.queue, job.user);
    boolean isMoving = isMoving(job);
    if (isMoving) {
      active.merge(member, Truth.MAYBE, Truth::or);
    }
    IdSet waiting = view.waitingIds();
    if (!job.hadWorkReturned) {
      Rule.REASON.require(
          waiting.size() == status.getWaiting(),
          "{} counts {} as waiting, and lists {}",
          job,
          status.getWaiting(),
          waiting.toString());
    }
    if (status.getWaiting() == 0) {
      Rule.REASON.require(
          status.getWait() == null || isMoving, "{} gives a reason, and nothing waits", job);
      return;
    }
    if (status.getWait() == null) {
      throw Rule.REASON.broken("{} has waiting instances and no reason", job);
    }
    if (waiting.size() != status.getWaiting()) {
      active.merge(member, Truth.MAYBE, Truth::or);
      return;
    }
    List<Demand> demands = Demand.of(ledger, job, waiting);
    demands.forEach(demand -> active.merge(member, demand.isReady(), Truth::or));
    Reason reason = status.getWait().getReason();
    Rule.REASON.require(
        isMoving || demands.stream().anyMatch(demand -> isPossible(demand, reason)),
        "{} waits with the reason {} ({}), which is not the first that applies",
        job,
        reason,
        status.getWait().getMessage());
    Rule.REASON.require(
        demands.stream().noneMatch(this::couldStart),
        "{} waits with the reason {} ({}), though it could start",
        job,
        reason,
        status.getWait().getMessage());
  }

  /** An update or a drain may be waiting for room on behalf of an instance that still runs. */
  private boolean isMoving(KnownJob job) {
    return attempts.updates(job).isUnderWay()
        || job.live.stream()
            .anyMatch(one -> one.isStopping() || ledger.node(one.node()).state != NodeState.READY);
  }

  private boolean isPossible(Demand demand, Reason reason) {
    for (Reason earlier : BEFORE_ROOM) {
      // For an evictor, a full queue counts as lack of room.
      boolean isRoom = earlier == Reason.QUEUE_MAX && isKeptFor(demand.job());
      if (earlier == reason) {
        break;
      }
      if (!isRoom && demand.applies(earlier) == Truth.YES) {
        return false;
      }
    }
    return switch (reason) {
      case RESERVED -> roomIsKept;
      case USER_LIMIT -> sharesByUser(demand.job()) || isLimitedBy(demand, reason);
      case JOB_LIMIT, QUEUE_MAX -> isLimitedBy(demand, reason);
      default -> demand.applies(reason) != Truth.NO;
    };
  }

  /** Room that is kept for someone may count against a limit too. */
  private boolean isLimitedBy(Demand demand, Reason reason) {
    return demand.applies(reason) != Truth.NO || (roomIsKept && demand.hasQuota());
  }

  private boolean sharesByUser(KnownJob job) {
    QueueSpec queue = ledger.quotas().get(job.queue);
    return queue == null || queue.getMinUserPercent() < 100;
  }

  private boolean couldStart(Demand demand) {
    return demand.fitsIn(openRooms) == Truth.YES
        && !(roomIsKept && demand.hasQuota())
        && !isKeptFor(demand.job())
        && BEFORE_ROOM.stream().allMatch(reason -> demand.applies(reason) == Truth.NO);
  }

  /** An evictor waits for the room that it has claimed. */
  private boolean isKeptFor(KnownJob job) {
    return ledger.attempts.values().stream().anyMatch(KnownAttempt::isStopping)
        && views.nodes().stream().anyMatch(node -> node.getReservedFor().contains(job.name));
  }

  private void activeUsers(QueueStatus queue) {
    for (String user : queue.getActiveUsers()) {
      Rule.ACTIVE_USERS.require(
          active.entrySet().stream()
              .anyMatch(one -> one.getValue() != Truth.NO && one.getKey().isIn(queue, user)),
          "{} is listed in {} with nothing ready to start",
          user,
          queue.getPath());
    }
    active.forEach(
        (member, truth) ->
            Rule.ACTIVE_USERS.require(
                truth != Truth.YES
                    || !member.queue.equals(queue.getPath())
                    || queue.getActiveUsers().contains(member.user),
                "{} is missing from {}",
                member.user,
                member.queue));
  }
}
