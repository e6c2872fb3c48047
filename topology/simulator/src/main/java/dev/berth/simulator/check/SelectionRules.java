package dev.berth.simulator.check;

import dev.berth.avro.Action;
import dev.berth.avro.ChangeJobs;
import dev.berth.avro.Command;
import dev.berth.avro.Event;
import dev.berth.avro.JobChange;
import dev.berth.avro.JobChanged;
import dev.berth.avro.JobSelector;
import dev.berth.avro.JobSpec;
import dev.berth.avro.JobState;
import dev.berth.avro.JobStatus;
import dev.berth.schemas.spec.Codes;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Works out whom a selector stands for, and holds the changes of that instant to it. */
final class SelectionRules {
  private static final Map<Action, JobChange> CHANGES =
      Map.of(
          Action.CANCEL,
          JobChange.CANCELLED,
          Action.HOLD,
          JobChange.HELD,
          Action.RELEASE,
          JobChange.RELEASED,
          Action.RETRY,
          JobChange.RETRIED);

  private final Ledger ledger;
  private final StatusTopic status;
  private final Set<KnownJob> selected = new HashSet<>();
  private final Set<String> answered = new HashSet<>();
  private @Nullable Action action;

  SelectionRules(Ledger ledger, StatusTopic status) {
    this.ledger = ledger;
    this.status = status;
  }

  void accepted(Command command) {
    ChangeJobs change = command.getChangeJobs();
    action = change.getAction();
    for (KnownJob job : ledger.latestByName.values()) {
      JobStatus shown = status.job(job.name);
      if (shown != null
          && matches(change.getSelector(), shown)
          && (command.getForce() || job.user.equals(command.getCaller()))
          && (action == Action.RETRY
              ? job.end != null
                  && job.end != JobState.SUCCEEDED
                  && !job.isService()
                  && !job.isSchedule()
              : job.end == null)) {
        selected.add(job);
      }
    }
  }

  private static boolean matches(JobSelector selector, JobStatus job) {
    JobSpec spec = job.getSpec();
    List<String> labels = new ArrayList<>(spec.getLabels().keySet());
    spec.getLabels().forEach((key, value) -> labels.add(key + "=" + value));
    return labels.containsAll(selector.getLabels())
        && (selector.getUser() == null || selector.getUser().equals(spec.getUser()))
        && (selector.getQueue() == null
            || (spec.getQueue() + ".").startsWith(selector.getQueue() + "."))
        && (selector.getStates().isEmpty()
            || selector.getStates().contains(Codes.of(job.getState())));
  }

  void happened(Event event) {
    JobChanged changed = event.getChanged();
    if (action != null
        && changed != null
        && changed.getChange() == CHANGES.get(action)
        && !changed.getCaller().isEmpty()) {
      KnownJob job = ledger.job(event.getJobId());
      Rule.SELECTION.require(
          selected.contains(job) || (action == Action.CANCEL && selected.contains(job.cronJob)),
          "{} is not selected",
          job);
      answered.add(job.name);
    } else if (action != null && event.getRejected() != null) {
      answered.add(event.getJob());
    }
  }

  void settled() {
    for (KnownJob job : selected) {
      boolean pointless =
          action == Action.RETRY
              ? status.job(job.name) == null
              : job.end != null
                  || job.cancelled
                  || job.hadWorkReturned
                  || (action != Action.CANCEL && job.held == (action == Action.HOLD));
      Rule.SELECTION.require(
          answered.contains(job.name) || pointless,
          "{} is selected, and nothing is done to it",
          job);
    }
    selected.clear();
    answered.clear();
    action = null;
  }
}
