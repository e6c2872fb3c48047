package dev.berth.cli.jobs;

import com.fasterxml.jackson.databind.JsonNode;
import dev.berth.cli.api.GatewayRefusal;
import dev.berth.cli.api.Json;
import dev.berth.cli.api.Request;
import dev.berth.cli.terminal.Background;
import dev.berth.cli.terminal.Failure;
import dev.berth.cli.terminal.Say;
import dev.berth.schemas.spec.Durations;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;

/** Waits for a job to reach some point, telling stderr what changes on the way. */
final class Progress {
  private static final Set<String> MOVING = Set.of("rolling", "rolling-back");
  private static final long POLL_MS = 250;
  private static final int CRASHES_TO_GIVE_UP = 3;
  private static final long LAST_OUTPUT_MS = 10_000;
  private static final int LAST_OUTPUT_BYTES = 1 << 20;
  private static final int LAST_OUTPUT_LINES = 20;

  private final RemoteJob job;
  private final Map<String, String> lastSaid = new HashMap<>();

  Progress(RemoteJob job) {
    this.job = job;
  }

  void warnIfItFitsNowhere() {
    try {
      JobSnapshot status = job.status();
      if (status.fitsNowhere()) {
        noteWaiting(status);
      }
    } catch (GatewayRefusal refusal) {
      // A job whose name has passed on has ended, and waits for nothing.
      if (!refusal.code().equals("unknown-job")) {
        throw refusal;
      }
    }
  }

  /** Says why instances wait, once for each reason. A job's own cap is no news to its owner. */
  private void noteWaiting(JobSnapshot status) {
    boolean capped = status.reason().equals("job-limit") && status.count("running") > 0;
    if (!status.reason().isEmpty() && !capped && isNews("reason", status.reason())) {
      Say.note(job.name() + ": " + status.waiting());
    }
  }

  private boolean isNews(String subject, String text) {
    return !text.equals(lastSaid.put(subject, text));
  }

  private void note(String subject, String text) {
    if (isNews(subject, text)) {
      Say.note(job.name() + ": " + text);
    }
  }

  JobSnapshot untilEnded() {
    return job.watchUntil(
        status -> {
          noteWaiting(status);
          if (status.isEndless() && !status.hasEnded()) {
            note("endless", "it is a service or a cron job, so it ends only when cancelled");
          }
          return false;
        });
  }

  /** Throws the cause unless the job succeeded. */
  void requireSuccess(JobSnapshot ended) {
    if (!ended.hasSucceeded()) {
      throw Failure.failed(failure(ended));
    }
  }

  /** Why a job did not succeed, and what to do about it. */
  String failure(JobSnapshot ended) {
    if (ended.failedIds().isEmpty()) {
      return ended.outcome();
    }
    String first = ended.failedIds().replaceFirst("\\D.*", "");
    return "%s. %s shows output, and %s runs again what failed (%s)."
        .formatted(
            ended.outcome(),
            job.suggest("logs", "--instance", first),
            job.suggest("retry"),
            ended.failedIds());
  }

  /**
   * Waits until a command has had its effect: a batch job has ended, or a service's update is over
   * and whatever has room has run healthy for its {@code watch}. Prints the outcome, or throws it
   * if it is bad.
   */
  String settle(JsonNode reply, boolean rollbackWanted, boolean json) {
    String outcome = untilSettled(reply, rollbackWanted);
    if (json) {
      Json.print(job.status().json());
    } else {
      Say.result(outcome);
    }
    return outcome;
  }

  private String untilSettled(JsonNode reply, boolean rollbackWanted) {
    JobSnapshot status = job.status();
    if (status.isCron() && !status.hasEnded()) {
      return job.name()
          + (status.follows().isEmpty()
              ? " is scheduled"
              : " follows " + String.join(" and ", status.follows()));
    }
    if (!status.isService()) {
      JobSnapshot ended = untilEnded();
      requireSuccess(ended);
      return ended.outcome();
    }
    if (reply.has("update")) {
      status = untilUpdateRests(reply.path("update").asInt());
      if (status.update().path("number").asInt() > reply.path("update").asInt()) {
        throw Failure.failed(
            "%s has had another update since this one; %s shows how each went"
                .formatted(job.name(), job.suggest("events")));
      }
      String state = status.update().path("state").asText();
      if (state.equals("paused") && status.update().path("failed").asInt() == 0) {
        note("update", status.updateProgress());
        return "%s is paused; go on with %s, or undo it with %s"
            .formatted(job.name(), job.suggest("rollout resume"), job.suggest("rollout rollback"));
      }
      if (!state.equals("done") && !(rollbackWanted && state.equals("rolled-back"))) {
        showLastOutput(status.update(), "failedInstance", "failedAttemptId");
        throw Failure.failed(job.name() + ": " + status.updateProgress());
      }
      if (status.update().path("total").asInt() > 0) {
        note("update", status.updateProgress());
      }
    }
    return untilServing(status.count("failures"));
  }

  private JobSnapshot untilUpdateRests(int number) {
    return job.watchUntil(
        status -> {
          if (status.update().path("number").asInt() < number) {
            return false;
          }
          boolean moving = MOVING.contains(status.update().path("state").asText());
          if (moving) {
            note("update", status.updateProgress());
            noteWaiting(status);
          }
          return !moving;
        });
  }

  /** It polls, since staying up is the lack of a change. */
  private String untilServing(int failuresBefore) {
    int mostRunning = 0;
    while (true) {
      JsonNode steady = job.api().get(job.request("steady"));
      JobSnapshot status = new JobSnapshot(steady.path("status"));
      if (status.hasEnded()) {
        throw Failure.failed(status.outcome());
      }
      noteWaiting(status);
      int failures = status.count("failures") - failuresBefore;
      mostRunning = Math.max(mostRunning, status.count("running"));
      // An instance that crashed and then lost its room does not merely wait.
      if (isServing(status) && (failures == 0 || status.count("running") == mostRunning)) {
        if (status.count("running") == 0 || steady.path("steadyMs").asLong() >= status.watchMs()) {
          return served(status);
        }
        note("watch", "it must stay up for " + Durations.format(status.watchMs()));
      } else if (failures >= CRASHES_TO_GIVE_UP) {
        job.tasks("waiting", 1).forEach(task -> showLastOutput(task, "instance", "attemptId"));
        throw Failure.failed(
            "%s keeps failing (%s). Mend it and apply it again, or stop it with %s."
                .formatted(job.name(), status.counts(), job.suggest("cancel")));
      }
      Background.pause(POLL_MS);
    }
  }

  private String served(JobSnapshot status) {
    String outcome = job.name() + ": " + status.counts();
    return status.count("waiting") == 0
        ? outcome
        : "%s (%s); they start when there is room, and %s says more"
            .formatted(outcome, status.reason(), job.suggest("why"));
  }

  /** Of a service that has no room at all, nothing is known yet. */
  private static boolean isServing(JobSnapshot status) {
    boolean aboutToStart = status.reason().isEmpty() || status.reason().equals("backoff");
    return status.count("healthy") == status.count("running")
        && status.count("stopping") == 0
        && (status.count("waiting") == 0 || (!aboutToStart && status.count("running") > 0));
  }

  private void showLastOutput(JsonNode source, String instanceField, String attemptField) {
    if (source.has(attemptField)) {
      Say.note("Last output of instance " + source.path(instanceField).asInt() + ":");
      Logs logs = new Logs(job, LogSink.indented(System.err));
      Request request =
          job.request("logs")
              .with("attempt", source.path(attemptField).asLong())
              .with("tail", LAST_OUTPUT_LINES)
              .with("tailBytes", LAST_OUTPUT_BYTES);
      // The verdict does not wait for a flood to be shipped.
      if (!Background.endsWithin(LAST_OUTPUT_MS, Background.supply(() -> logs.copyTail(request)))) {
        Say.note("  It is still on its way; " + job.suggest("logs") + " waits for it.");
      }
    }
  }
}
