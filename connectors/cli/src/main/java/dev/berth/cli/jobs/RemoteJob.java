package dev.berth.cli.jobs;

import com.fasterxml.jackson.databind.JsonNode;
import dev.berth.cli.api.Api;
import dev.berth.cli.api.Request;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/** One job behind a gateway. Its id tells it from other jobs that had or will have its name. */
public record RemoteJob(Api api, String pool, String name, long id) {
  /** The job that has this name now. */
  static RemoteJob named(Api api, String pool, String name) {
    JsonNode status = api.get(Request.inPool(pool, "jobs", name, "status"));
    return new RemoteJob(api, pool, name, status.path("jobId").asLong());
  }

  /** The job that a command acted on. */
  public static RemoteJob in(Api api, JsonNode reply) {
    return new RemoteJob(
        api, reply.path("pool").asText(), reply.path("job").asText(), reply.path("jobId").asLong());
  }

  Request request(String part) {
    return Request.inPool(pool, "jobs", name, part).with("jobId", id);
  }

  JobSnapshot status() {
    return new JobSnapshot(api.get(request("status")));
  }

  /** Follows its status until the condition holds or the job has ended. */
  JobSnapshot watchUntil(Predicate<JobSnapshot> condition) {
    return new JobSnapshot(
        api.follow(
            () -> request("watch"),
            json -> condition.test(new JobSnapshot(json)) || new JobSnapshot(json).hasEnded()));
  }

  /** Its outcome in words, and when that came about. */
  public record End(String outcome, long timeMs) {}

  /** Empty, and at once, for a service or a cron job, which never end by themselves. */
  public Optional<End> awaitEndOfBatch() {
    return Optional.of(watchUntil(JobSnapshot::isEndless))
        .filter(JobSnapshot::hasEnded)
        .map(status -> new End(status.outcome(), status.json().path("endedMs").asLong()));
  }

  List<JsonNode> tasks(String state, int limit) {
    return api.list(request("tasks").with("state", state), "tasks", limit).entries();
  }

  /** A command line about this job, to suggest to the user. */
  String suggest(String command, String... flags) {
    String inPool = pool.equals("default") ? "" : " --pool " + pool;
    return ("`berth " + command + " " + name + inPool + " " + String.join(" ", flags)).strip()
        + "`";
  }
}
