package dev.berth.simulator.check;

import dev.berth.avro.JobStatus;
import dev.berth.avro.NodeStatus;
import dev.berth.avro.PastUse;
import dev.berth.avro.QueueStatus;
import dev.berth.avro.Status;
import dev.berth.avro.TaskStatus;
import dev.berth.schemas.wire.Keys;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The compacted status topic, whose last records must equal the engine's exact views. */
final class StatusTopic {
  private static final int CHUNK = 64;

  private final String pool;
  private final Map<String, Status> latest = new HashMap<>();

  /** In a long backlog a job's reason is kept up to date, but not the words for it. */
  private final boolean wordsMayLag;

  StatusTopic(String pool, boolean wordsMayLag) {
    this.pool = pool;
    this.wordsMayLag = wordsMayLag;
  }

  void write(String key, @Nullable Status status) {
    if (status == null) {
      latest.remove(key);
    } else {
      latest.put(key, status);
    }
  }

  @Nullable JobStatus job(String name) {
    Status status = latest.get(Keys.jobStatus(pool, name));
    return status == null ? null : status.getJob();
  }

  @Nullable NodeStatus node(String name) {
    Status status = latest.get(Keys.nodeStatus(pool, name));
    return status == null ? null : status.getNode();
  }

  Stream<String> quotaHolders() {
    return latest.values().stream()
        .map(Status::getQueue)
        .filter(Objects::nonNull)
        .flatMap(queue -> queue.getReservedFor().stream());
  }

  void check(EngineViews views) {
    Set<String> unmatched = new HashSet<>(latest.keySet());
    unmatched.remove(Keys.poolStatus(pool));
    for (EngineViews.Job job : views.jobs()) {
      match(
          unmatched,
          Keys.jobStatus(pool, job.status().getName()),
          status -> comparable(status.getJob()),
          comparable(job.status()));
      Map<Integer, List<TaskStatus>> chunks =
          job.tasks().stream().collect(Collectors.groupingBy(task -> task.getInstance() / CHUNK));
      chunks.forEach(
          (chunk, tasks) ->
              match(
                  unmatched,
                  keyOfTasks(job.status(), chunk),
                  status -> status.getTasks().getTasks(),
                  tasks));
    }
    for (NodeStatus node : views.nodes()) {
      match(unmatched, Keys.nodeStatus(pool, node.getName()), Status::getNode, node);
    }
    for (QueueStatus queue : views.queues()) {
      match(unmatched, Keys.queueStatus(pool, queue.getPath()), Status::getQueue, queue);
    }
    for (PastUse past : views.pastUse()) {
      match(unmatched, Keys.pastUse(pool, past.getQueue(), past.getUser()), Status::getPast, past);
    }
    Rule.STATUS.require(unmatched.isEmpty(), "{} are gone, and have no tombstone", unmatched);
  }

  private String keyOfTasks(JobStatus job, int chunk) {
    String own = Keys.jobStatus(pool, job.getName());
    boolean beside = latest.containsKey(own) && latest.get(own).getTasks() != null;
    return beside && chunk == 0 ? own : Keys.taskStatus(pool, job.getJobId(), chunk);
  }

  private JobStatus comparable(JobStatus job) {
    if (!wordsMayLag || job.getWait() == null) {
      return job;
    }
    JobStatus.Builder wordless = JobStatus.newBuilder(job);
    wordless.getWaitBuilder().setMessage("");
    return wordless.build();
  }

  private void match(
      Set<String> unmatched, String key, Function<Status, Object> part, Object exact) {
    unmatched.remove(key);
    Status status = latest.get(key);
    Object published = status == null ? null : part.apply(status);
    Rule.STATUS.require(
        Objects.equals(published, exact), "{} ends in {}, but is {}", key, published, exact);
  }
}
