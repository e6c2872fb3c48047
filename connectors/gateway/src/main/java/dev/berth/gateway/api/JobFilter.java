package dev.berth.gateway.api;

import dev.berth.avro.JobSelector;
import dev.berth.avro.JobSpec;
import dev.berth.avro.JobStatus;
import dev.berth.avro.JobType;
import dev.berth.avro.Reason;
import dev.berth.avro.TaskSpec;
import dev.berth.gateway.http.Query;
import dev.berth.gateway.view.PoolView;
import dev.berth.schemas.spec.JobSelection;
import dev.berth.schemas.spec.Specs;
import dev.berth.schemas.spec.Text;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/** The filters of the list of jobs, cheapest first. */
final class JobFilter {
  private JobFilter() {}

  static Predicate<JobStatus> of(Query query, PoolView pool) {
    JobSelection selection = new JobSelection(formSelector(query));
    Set<JobType> types = query.codes("type", JobType.class);
    Predicate<JobStatus> filter =
        job ->
            selection.matches(job.getSpec(), job.getState())
                && types.contains(job.getSpec().getType());
    if (!query.text("reason", "").isEmpty()) {
      Set<Reason> reasons = query.codes("reason", Reason.class);
      filter =
          filter.and(job -> job.getWait() != null && reasons.contains(job.getWait().getReason()));
    }
    String node = query.text("node", "");
    if (!node.isEmpty()) {
      Set<Long> jobIds = pool.jobIdsOn(node);
      filter = filter.and(job -> jobIds.contains(job.getJobId()));
    }
    if (!query.text("search", "").isEmpty()) {
      Predicate<String> found = search(query);
      filter = filter.and(job -> mentions(job.getSpec(), found) || found.test(job.getName()));
    }
    return filter;
  }

  /** A form sends its empty fields too, and here they select nothing out. */
  static JobSelector formSelector(Query query) {
    JobSelector selector = selector(query);
    selector.setUser("".equals(selector.getUser()) ? null : selector.getUser());
    selector.setQueue("".equals(selector.getQueue()) ? null : selector.getQueue());
    selector.setStates(query.text("state", "").isEmpty() ? List.of() : selector.getStates());
    return selector;
  }

  static JobSelector selector(Query query) {
    String states = query.text("state");
    return new JobSelector(
        query.texts("label"),
        query.text("user"),
        query.text("queue"),
        states == null
            ? List.of()
            : Arrays.stream(states.split(",", -1)).map(String::strip).toList());
  }

  /** Whether a text has the {@code search} parameter in it, in any case. */
  static Predicate<String> search(Query query) {
    int flags = Pattern.LITERAL | Pattern.CASE_INSENSITIVE | Pattern.UNICODE_CASE;
    return Pattern.compile(query.text("search", "").strip(), flags).asPredicate();
  }

  private static boolean mentions(JobSpec spec, Predicate<String> found) {
    return found.test(spec.getUser()) || found.test(command(spec));
  }

  /** The start of the job's command; with roles, of the first role's. */
  static String command(JobSpec spec) {
    TaskSpec task = spec.getRoles().isEmpty() ? spec.getTask() : spec.getRoles().get(0).getTask();
    return task == null ? "" : Text.clip(Specs.commandLine(task), 200);
  }
}
