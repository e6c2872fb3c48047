package dev.berth.simulator.check;

import dev.berth.avro.ChangeNode;
import dev.berth.avro.Command;
import dev.berth.avro.Event;
import dev.berth.avro.Heartbeat;
import dev.berth.avro.JobSettings;
import dev.berth.avro.JobSpec;
import dev.berth.avro.JobSubmitted;
import dev.berth.avro.NodeAction;
import dev.berth.avro.NodeState;
import dev.berth.avro.Rejection;
import dev.berth.avro.RejectionCode;
import dev.berth.avro.Reply;
import dev.berth.simulator.cluster.Decisions;
import dev.berth.simulator.cluster.Messages;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Enters commands and events in the ledger, and has each transition judged as it comes. */
final class Bookkeeper {
  private static final Set<RejectionCode> RETURNS_OF_WORK =
      EnumSet.of(
          RejectionCode.UNSATISFIABLE, RejectionCode.GANG_TIMEOUT, RejectionCode.DEPENDENCY_FAILED);

  private final Ledger ledger;
  private final AttemptRules attempts;
  private final Map<String, Command> unanswered = new HashMap<>();
  private final Set<String> requestIds = new HashSet<>();
  private long sequence;

  private final StepRules steps;
  private final SelectionRules selections;

  Bookkeeper(Ledger ledger, AttemptRules attempts, StatusTopic status) {
    this.steps = new StepRules(ledger);
    this.selections = new SelectionRules(ledger, status);
    this.ledger = ledger;
    this.attempts = attempts;
  }

  /** The topics of one call have no order among them, so what gives leave is read first. */
  void enter(@Nullable Command command, Decisions decisions) {
    Heartbeat heartbeat = command == null ? null : command.getHeartbeat();
    if (command != null && !command.getRequestId().isEmpty()) {
      attempts.plansUpset();
      if (requestIds.add(command.getRequestId())) {
        unanswered.put(command.getRequestId(), command);
      }
    }
    Set<Long> newJobs = new HashSet<>();
    for (Event event : decisions.events()) {
      if (event.getSubmitted() != null) {
        submitted(event, event.getSubmitted());
        newJobs.add(event.getJobId());
      }
    }
    decisions.replies().forEach(reply -> answered(reply, newJobs.contains(reply.getJobId())));
    KnownNode held = heartbeat == null ? null : ledger.nodes.get(heartbeat.getNode());
    boolean mayInherit = heartbeat != null && held != null && attempts.mayInherit(held, heartbeat);
    if (heartbeat != null) {
      attempts.heard(heartbeat);
    }
    attempts.callBegins(decisions.orders());
    OutcomeRules outcomes = new OutcomeRules(decisions.outcomes());
    for (Event event : decisions.events()) {
      Rule.HISTORY.require(
          event.getSequence() == ++sequence, "event {} is not number {}", event, sequence);
      KnownAttempt ending =
          event.getAttemptEnded() == null
              ? null
              : ledger.attempts.get(event.getAttemptEnded().getAttemptId());
      if (ending != null) {
        outcomes.attemptEnded(ending, event.getAttemptEnded());
      } else if (event.getEnded() != null) {
        outcomes.jobEnded(ledger.job(event.getJobId()), event.getEnded());
      }
      happened(event, heartbeat, mayInherit);
      steps.happened(event);
      selections.happened(event);
    }
    outcomes.callEnded();
    attempts.callEnded();
    KnownNode sender = heartbeat == null ? null : ledger.nodes.get(heartbeat.getNode());
    if (heartbeat != null && sender != null) {
      sender.hear(heartbeat, ledger.nowMs);
    }
  }

  void settled() {
    steps.settled();
    selections.settled();
  }

  void requireAllAnswered() {
    Rule.PROGRESS.require(unanswered.isEmpty(), "no answer came to {}", unanswered.values());
  }

  private void submitted(Event event, JobSubmitted submitted) {
    KnownJob cronJob = ledger.latestByName.get(submitted.getCronJob());
    Command command = unanswered.get(submitted.getRequestId());
    JobSpec spec;
    if (cronJob != null) {
      spec = cronJob.spec;
    } else if (command != null && command.getSubmit() != null) {
      spec = command.getSubmit().getJob();
    } else {
      throw Rule.HISTORY.broken("{} comes from no new submission", event.getJob());
    }
    KnownJob job = new KnownJob(event.getJobId(), submitted.getSpec(), spec, cronJob, ledger.nowMs);
    // A run waits for those that it replaces, and never for what its cron job waited for.
    (cronJob == null ? spec : submitted.getSpec())
        .getAfter()
        .forEach(
            (name, condition) -> {
              KnownJob other = ledger.latestByName.get(name);
              if (other == null) {
                throw Rule.ELIGIBILITY.broken("{} waits for the unknown job {}", job, name);
              }
              (other.isSchedule() ? job.follows : job.dependencies)
                  .add(new KnownJob.Dependency(other, condition));
            });
    job.verified =
        cronJob != null ? cronJob.verified : command != null && Messages.isVerified(command);
    job.turn = ++ledger.turns;
    KnownJob namesake = ledger.latestByName.put(job.name, job);
    Rule.HISTORY.require(namesake == null || namesake.end != null, "{} is live twice", job);
    Rule.HISTORY.require(ledger.jobs.put(event.getJobId(), job) == null, "{} reuses an id", job);
    attempts.evictions.workChanged();
  }

  private void answered(Reply reply, boolean isNewJob) {
    Command command = unanswered.remove(reply.getRequestId());
    ChangeNode change =
        command == null || reply.getRejection() != null ? null : command.getChangeNode();
    if (change != null) {
      ledger.node(change.getNode()).drained = change.getAction() == NodeAction.DRAIN;
      ledger.node(change.getNode()).drainHasDeadline = change.getDeadlineMs() != null;
    }
    if (command != null && reply.getRejection() == null && command.getChangeJobs() != null) {
      selections.accepted(command);
    }
    if (command == null
        || reply.getRejection() != null
        || reply.getJobId() == null
        || (isNewJob && command.getSubmit() != null)) {
      return;
    }
    attempts.plansUpset();
    KnownJob job = ledger.job(reply.getJobId());
    job.verified &=
        (command.getChange() != null && command.getChange().getTaskFrom() == null)
            || Messages.isVerified(command);
    UpdateRules updates = attempts.updates(job);
    if (command.getSubmit() != null) {
      updates.updateAccepted(
          command.getSubmit().getJob(), command.getSubmit().getOnly(), reply.getUpdate());
    } else if (command.getUpdate() != null) {
      updates.updateAccepted(
          command.getUpdate().getJob(), command.getUpdate().getOnly(), reply.getUpdate());
    } else if (command.getChange() != null) {
      String queue = job.queue;
      JobSettings settings = command.getChange().getSettings();
      job.limitFromQueue &=
          command.getChange().getTaskFrom() == null
              && (settings == null || settings.getTimeLimitMs() == null);
      updates.changeAccepted(command.getChange(), reply.getUpdate());
      if (!job.isService()
          && !job.isSchedule()
          && (command.getChange().getTaskFrom() != null || !queue.equals(job.queue))) {
        job.limitTo(ledger.quotas().defaultTimeLimitMs(job.queue));
      }
    }
  }

  private void happened(Event event, @Nullable Heartbeat heartbeat, boolean mayInherit) {
    if (event.getPlaced() != null) {
      attempts.placed(ledger.job(event.getJobId()), event.getPlaced());
    } else if (event.getRunning() != null) {
      attempts.running(event.getRunning());
    } else if (event.getStopping() != null) {
      attempts.stopping(event.getStopping());
    } else if (event.getAttemptEnded() != null) {
      attempts.ended(event.getAttemptEnded());
    } else if (event.getUpdate() != null) {
      attempts.updates(ledger.job(event.getJobId())).progressed(event.getUpdate());
    } else if (event.getChanged() != null) {
      changed(ledger.job(event.getJobId()), event);
    } else if (event.getEnded() != null) {
      KnownJob job = ledger.job(event.getJobId());
      Rule.HISTORY.require(job.end == null, "{} ends twice", job);
      job.end = event.getEnded().getState();
      job.pastEnds.add(job.end);
      attempts.evictions.movedOn(job);
    } else if (event.getRejected() != null) {
      rejected(event.getRejected());
    } else if (event.getNodeChanged() != null) {
      nodeChanged(event, heartbeat, mayInherit);
    } else if (event.getConfigured() != null) {
      ledger.configure(event.getConfigured().getSpec());
    } else if (event.getSubmitted() != null) {
      new AdmissionRules(ledger)
          .admitted(ledger.job(event.getJobId()), event.getSubmitted().getSpec());
    }
  }

  private void changed(KnownJob job, Event event) {
    attempts.evictions.movedOn(job);
    switch (event.getChanged().getChange()) {
      case CANCELLED -> job.cancelled = true;
      case HELD -> job.held = true;
      case RELEASED -> job.held = false;
      case FELL_BACK -> job.fellBack = true;
      case RETRIED -> {
        job.end = null;
        job.cancelled = false;
        job.held = false;
        job.fellBack = false;
        job.mayBringBackKilled();
        job.turn = ++ledger.turns;
        job.instances.values().forEach(instance -> instance.notBeforeMs = 0);
      }
      default -> {}
    }
  }

  private void rejected(Rejection rejection) {
    KnownJob job = ledger.latestByName.get(rejection.getJob());
    if (job != null && rejection.getFinal$() && RETURNS_OF_WORK.contains(rejection.getCode())) {
      attempts.evictions.movedOn(job);
      job.hadWorkReturned = true;
    }
  }

  private void nodeChanged(Event event, @Nullable Heartbeat heartbeat, boolean mayInherit) {
    NodeState state = event.getNodeChanged().getState();
    KnownNode node = ledger.nodes.computeIfAbsent(event.getNode(), KnownNode::new);
    boolean isSender = heartbeat != null && heartbeat.getNode().equals(node.name);
    boolean changesHands =
        heartbeat != null && isSender && !heartbeat.getIncarnation().equals(node.incarnation);
    if ((state == NodeState.LOST || changesHands) && node.isLive() && node.sequence >= 0) {
      Rule.LEASE.require(
          attempts.hasBeenSilent(node) || mayInherit,
          "{} was heard {} ms ago",
          node,
          ledger.nowMs - node.heardMs);
      ledger.attemptsOn(node).forEach(attempt -> attempt.nodeWasLost = true);
    }
    if (state == null) {
      ledger.nodes.remove(node.name);
    } else {
      node.state = state;
      node.drained |= state == NodeState.DRAINING || state == NodeState.DRAINED;
      if (heartbeat != null && isSender && state != NodeState.LOST) {
        node.passTo(heartbeat.getIncarnation());
        node.hear(heartbeat, ledger.nowMs);
      }
    }
    ledger.poolChanged();
    attempts.plansUpset();
  }
}
