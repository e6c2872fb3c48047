package dev.berth.simulator.check;

import dev.berth.avro.Condition;
import dev.berth.avro.JobSettings;
import dev.berth.avro.JobSpec;
import dev.berth.avro.JobState;
import dev.berth.avro.JobType;
import dev.berth.avro.RoleSpec;
import dev.berth.avro.TaskSpec;
import dev.berth.schemas.spec.IdSet;
import dev.berth.schemas.spec.Specs;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A job as its commands and the events describe it. */
final class KnownJob {
  record Dependency(KnownJob job, Condition condition) {
    boolean isMetBy(JobState end) {
      return condition == Condition.END
          || (condition == Condition.SUCCESS) == (end == JobState.SUCCEEDED);
    }
  }

  final long number;
  final String name;
  final String user;
  String queue;
  final long submittedMs;
  final @Nullable KnownJob cronJob;
  final Map<Integer, KnownInstance> instances = new TreeMap<>();
  final List<KnownAttempt> live = new ArrayList<>();
  final List<Dependency> dependencies = new ArrayList<>();

  /** For a step: the cron jobs and steps that it follows. */
  final List<Dependency> follows = new ArrayList<>();

  /** Every spec that it has had. A rollback or a canary may bring any of them into force. */
  final List<JobSpec> specs = new ArrayList<>();

  final Set<JobState> pastEnds = EnumSet.noneOf(JobState.class);
  final Backoff gangBackoff = new Backoff();
  JobSpec spec;
  @Nullable JobState end;
  boolean held;
  boolean fellBack;
  boolean limitFromQueue;
  boolean verified;

  /** Its waiting instances are gone, though others may still be stopping. */
  boolean cancelled;

  boolean hadWorkReturned;

  /** Rises with each submission and retry in the pool. */
  long turn;

  long starts;
  long failures;
  long preemptions;

  KnownJob(
      long number, JobSpec announced, JobSpec spec, @Nullable KnownJob cronJob, long submittedMs) {
    this.number = number;
    this.name = announced.getName();
    this.user = announced.getUser();
    this.queue = announced.getQueue();
    this.spec = spec;
    this.cronJob = cronJob;
    this.submittedMs = submittedMs;
    specs.add(spec);
    for (int id = spec.getEveryNode() ? -1 : Specs.instances(spec) - 1; id >= 0; id--) {
      instance(id).possible = KnownInstance.Possible.only(taskOf(spec, id));
    }
  }

  static @Nullable TaskSpec taskOf(JobSpec spec, int id) {
    int end = 0;
    for (RoleSpec role : spec.getRoles()) {
      end += role.getInstances();
      if (id < end) {
        return role.getTask();
      }
    }
    return spec.getRoles().isEmpty() && id < spec.getInstances() ? spec.getTask() : null;
  }

  KnownInstance instance(int id) {
    return instances.computeIfAbsent(id, missing -> new KnownInstance());
  }

  /** A retry runs what was killed if nothing else is left to run. */
  void mayBringBackKilled() {
    // So does it with the ids that an update with `only` has left out.
    IntStream.range(0, Specs.instances(spec)).forEach(this::instance);
    instances.forEach(
        (id, one) ->
            one.possible =
                one.possible.absent()
                    ? one.possible.or(KnownInstance.Possible.only(taskOf(spec, id)))
                    : one.possible);
  }

  /** Gives this limit to each of its tasks that has none. */
  void limitTo(@Nullable Long limitMs) {
    boolean replaced = limitFromQueue && Specs.tasks(spec).size() == 1;
    limitFromQueue =
        limitMs != null
            && (limitFromQueue
                || Specs.tasks(spec).stream().anyMatch(task -> task.getTimeLimitMs() == null));
    Amendment amendment =
        replaced
            ? Amendment.of(
                JobSettings.newBuilder().setTimeLimitMs(limitMs == null ? 0L : limitMs).build())
            : Amendment.ofDefault(limitMs);
    spec = amendment.apply(spec);
    instances.forEach((id, instance) -> instance.possible = amendment.apply(id, instance.possible));
  }

  boolean isService() {
    return spec.getType() == JobType.SERVICE;
  }

  boolean isPreemptible() {
    return spec.getPreemptible() == null ? !isService() : spec.getPreemptible();
  }

  /** A cron job or a step itself runs nothing; its runs do. */
  boolean isSchedule() {
    return (spec.getCron() != null || !follows.isEmpty()) && cronJob == null;
  }

  /** The range of a setting over all its specs. */
  LongSummaryStatistics ever(ToLongFunction<JobSpec> setting) {
    return specs.stream().mapToLong(setting).summaryStatistics();
  }

  LongSummaryStatistics surges() {
    return ever(one -> one.getUpdate() == null ? 0 : one.getUpdate().getSurge());
  }

  /** How many of its instances have such an attempt. */
  int instancesWith(Predicate<KnownAttempt> which) {
    return (int) live.stream().filter(which).map(KnownAttempt::instance).distinct().count();
  }

  boolean isGang() {
    return spec.getGang() != null && !fellBack;
  }

  /** How many members must be placed. Those that were killed or have exited 0 need not be. */
  int gangNeeds() {
    return gangNeeds(new IdSet());
  }

  /** A retry may have brought killed members back, which is sure only of those that wait. */
  int gangNeeds(IdSet waiting) {
    long present =
        instances.entrySet().stream()
            .filter(one -> waiting.contains(one.getKey()) || !one.getValue().possible.absent())
            .count();
    long finished = instances.values().stream().filter(member -> member.exitedZero).count();
    Integer min = spec.getGang().getMin();
    return (int) (Math.min(present, min == null ? present : min) - finished);
  }

  /** A job that it waited for may have been retried since, and then either answer is right. */
  Truth waitsForDependency() {
    Truth waits = Truth.NO;
    for (Dependency dependency : dependencies) {
      if (dependency.condition == Condition.EACH) {
        continue;
      }
      JobState now = dependency.job.end;
      if (dependency.job.pastEnds.stream().noneMatch(dependency::isMetBy)) {
        return Truth.YES;
      } else if (now == null || !dependency.isMetBy(now)) {
        waits = Truth.MAYBE;
      }
    }
    return waits;
  }

  /**
   * Whether {@code each} holds an instance back. If a job's name has passed on, either may count.
   */
  Truth isGated(int id, Ledger ledger) {
    Truth gated = Truth.NO;
    for (Dependency dependency : dependencies) {
      if (dependency.condition == Condition.EACH) {
        KnownInstance namesake = dependency.job.instances.get(id);
        gated =
            gated.or(
                ledger.latestByName.get(dependency.job.name) != dependency.job
                    ? Truth.MAYBE
                    : Truth.of(namesake == null || !namesake.everExitedZero));
      }
    }
    return gated;
  }

  boolean isDelayedAt(long timeMs) {
    return spec.getStartAtMs() != null
        ? timeMs < spec.getStartAtMs()
        : spec.getDelayMs() != null && timeMs < submittedMs + spec.getDelayMs();
  }

  boolean isUnder(String path) {
    return queue.startsWith(path)
        && (queue.length() == path.length() || queue.charAt(path.length()) == '.');
  }

  @Override
  public String toString() {
    return name;
  }
}
