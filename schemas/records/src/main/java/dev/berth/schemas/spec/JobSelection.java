package dev.berth.schemas.spec;

import dev.berth.avro.Action;
import dev.berth.avro.ChangeJobs;
import dev.berth.avro.JobSelector;
import dev.berth.avro.JobSpec;
import dev.berth.avro.JobState;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;

/** Which jobs a {@link JobSelector} stands for. A list of jobs and a change to many agree by it. */
public final class JobSelection {
  private static final Set<Action> ACTIONS =
      Set.of(Action.CANCEL, Action.HOLD, Action.RELEASE, Action.RETRY);

  private final JobSelector selector;
  private final List<String[]> labels;
  private final Set<JobState> states = EnumSet.noneOf(JobState.class);

  public JobSelection(JobSelector selector) {
    Expect.withinLimit("label", selector.getLabels().size(), Limits.JOB_LABELS, "labels");
    this.selector = selector;
    this.labels = selector.getLabels().stream().map(label -> label.split("=", 2)).toList();
    selector.getStates().forEach(code -> states.add(Codes.parse(JobState.class, code)));
  }

  /**
   * Refuses a selector that is empty or has an empty part, as an unset variable in a script gives.
   */
  public static JobSelection of(ChangeJobs change) {
    if (!ACTIONS.contains(change.getAction())) {
      throw Refusal.invalid(
          "expected cancel, hold, release or retry for many jobs, found "
              + Codes.of(change.getAction()));
    }
    JobSelector selector = change.getSelector();
    JobSelection selection = new JobSelection(selector);
    selection.labels.forEach(label -> Names.checkLabel("label", label[0]));
    if (selector.getUser() != null) {
      Names.checkUser("user", selector.getUser());
    }
    if (selector.getQueue() != null) {
      Names.checkQueuePath("queue", selector.getQueue());
    }
    if (selector.getUser() == null
        && selector.getQueue() == null
        && selection.labels.isEmpty()
        && selection.states.isEmpty()) {
      throw Refusal.invalid("expected a label, user, queue or state to select jobs by, found none");
    }
    return selection;
  }

  public boolean matches(JobSpec job, JobState state) {
    if ((!states.isEmpty() && !states.contains(state))
        || (selector.getUser() != null && !selector.getUser().equals(job.getUser()))
        || (selector.getQueue() != null && !isIn(job.getQueue(), selector.getQueue()))) {
      return false;
    }
    for (String[] label : labels) {
      String value = job.getLabels().get(label[0]);
      if (value == null || (label.length > 1 && !value.equals(label[1]))) {
        return false;
      }
    }
    return true;
  }

  private static boolean isIn(String path, String queue) {
    return path.startsWith(queue)
        && (path.length() == queue.length() || path.charAt(queue.length()) == '.');
  }
}
