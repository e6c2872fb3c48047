package dev.berth.engine.jobs;

import static java.util.Objects.requireNonNull;

import dev.berth.avro.Condition;
import dev.berth.avro.JobSpec;
import dev.berth.engine.events.Words;
import dev.berth.engine.state.Pool;
import dev.berth.engine.state.Time;
import dev.berth.schemas.spec.CronSchedule;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * All the cron jobs and steps that a step follows, directly or not, and whether they let it run.
 */
final class StepAncestry {
  /** Two daily schedules are followed for over ten years in this many. */
  private static final int MOST_LEAPS = 4_000;

  private final Map<String, CronSchedule> roots = new TreeMap<>();
  private final Map<String, Set<Condition>> demands = new TreeMap<>();

  StepAncestry(Pool pool, JobSpec step) {
    Deque<String> succeeding = new ArrayDeque<>();
    Deque<JobSpec> unseen = new ArrayDeque<>(List.of(step));
    while (!unseen.isEmpty()) {
      JobSpec spec = unseen.remove();
      for (String name : pool.schedulesNamedBy(spec)) {
        JobSpec parent = requireNonNull(pool.job(name)).spec();
        if (parent.getCron() != null) {
          roots.computeIfAbsent(name, unused -> CronSchedule.of(parent.getCron()));
        } else if (!demands.containsKey(name)) {
          unseen.add(parent);
        }
        demands
            .computeIfAbsent(name, unused -> EnumSet.noneOf(Condition.class))
            .add(spec.getAfter().get(name));
      }
    }
    demands.entrySet().stream()
        .filter(demand -> demand.getValue().contains(Condition.SUCCESS))
        .map(Map.Entry::getKey)
        .forEach(succeeding::add);
    while (!succeeding.isEmpty()) {
      // A run succeeds only if those succeed whose instances it waits for.
      requireNonNull(pool.job(succeeding.remove()))
          .spec()
          .getAfter()
          .forEach(
              (name, condition) -> {
                Set<Condition> demanded = demands.get(name);
                if (condition == Condition.EACH
                    && demanded != null
                    && demanded.add(Condition.SUCCESS)) {
                  succeeding.add(name);
                }
              });
    }
  }

  /** The names of the cron jobs at the top. */
  Set<String> roots() {
    return roots.keySet();
  }

  /** What a run of that time has after its job's name. */
  String runSuffix(long dueMs) {
    return roots.values().iterator().next().runSuffix(dueMs);
  }

  boolean allDueAt(long timeMs) {
    return roots.values().stream().allMatch(root -> root.nextAfterMs(timeMs - 1) == timeMs);
  }

  /** Why the step would never run from this time on, or null. */
  @Nullable String obstacle(long nowMs) {
    for (Map.Entry<String, Set<Condition>> demand : demands.entrySet()) {
      if (demand.getValue().containsAll(List.of(Condition.SUCCESS, Condition.FAILURE))) {
        return "it needs one run of %s both to succeed and to fail".formatted(demand.getKey());
      }
    }
    return firstSharedMs(nowMs) != Time.NEVER
        ? null
        : "%s are never due at the same time".formatted(Words.some(roots.keySet(), 5));
  }

  /** The first time from this one on at which all the cron jobs are due, or never. */
  long firstSharedMs(long earliestMs) {
    long timeMs = earliestMs;
    for (int leap = 0; leap < MOST_LEAPS; leap += roots.size()) {
      long fromMs = timeMs;
      for (CronSchedule root : roots.values()) {
        timeMs = root.nextAfterMs(timeMs - 1);
        if (timeMs == Time.NEVER) {
          return timeMs;
        }
      }
      if (timeMs == fromMs) {
        return timeMs;
      }
    }
    return Time.NEVER;
  }
}
