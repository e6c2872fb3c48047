package dev.berth.engine.jobs;

import static java.util.Objects.requireNonNull;

import dev.berth.avro.Condition;
import dev.berth.avro.JobSpec;
import dev.berth.avro.JobType;
import dev.berth.avro.RejectionCode;
import dev.berth.engine.events.Words;
import dev.berth.engine.state.DependencyWriter;
import dev.berth.engine.state.Job;
import dev.berth.engine.state.Pool;
import dev.berth.engine.state.Time;
import dev.berth.schemas.spec.JobCheck;
import dev.berth.schemas.spec.Limits;
import dev.berth.schemas.spec.Refusal;
import dev.berth.schemas.spec.Specs;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Stream;

/** What can be said against a job's {@code after} in the pool as it stands. */
public final class DependencyCheck {
  /** Each takes a search through years, and the reply is only a warning. */
  private static final int MOST_SETS_OF_SCHEDULES = 20;

  private DependencyCheck() {}

  /** For a new job. */
  static void check(Pool pool, JobSpec spec) {
    if (spec.getAfter().isEmpty()) {
      return;
    }
    checkKnown(pool, spec.getAfter().keySet());
    List<String> follows = pool.schedulesNamedBy(spec);
    if (!follows.isEmpty()) {
      checkStep(pool, spec, follows);
    }
    new TreeMap<>(spec.getAfter())
        .forEach(
            (name, condition) -> {
              if (condition == Condition.EACH) {
                Job other = requireNonNull(pool.job(name));
                if (other.service()) {
                  throw invalid(
                      "the instances of the service %s never succeed, so `each` would wait for ever"
                          .formatted(name));
                }
                if (other.schedule() == null && (spec.getCron() != null || !follows.isEmpty())) {
                  throw invalid(
                      "a job with runs can use `each` only on a cron job or a step, and %s is neither"
                          .formatted(name));
                }
                checkSizes(spec, other.spec());
              }
            });
  }

  private static void checkKnown(Pool pool, Collection<String> names) {
    for (String name : names) {
      if (pool.job(name) == null) {
        throw new Refusal(
            RejectionCode.UNKNOWN_JOB,
            "after: pool %s has no job %s; submit that job first".formatted(pool.name, name));
      }
    }
  }

  private static void checkStep(Pool pool, JobSpec spec, List<String> follows) {
    String first = follows.get(0);
    if (spec.getType() == JobType.SERVICE) {
      throw invalid(
          "%s runs again and again and never ends, so a service cannot wait for it; name one of its runs"
              .formatted(first));
    }
    if (spec.getCron() != null || spec.getStartAtMs() != null) {
      throw invalid(
          "a job that follows %s runs when that has; drop its %s"
              .formatted(first, spec.getCron() != null ? "cron" : "startAt"));
    }
    if (follows.size() > Limits.FOLLOWED) {
      throw Refusal.limit(
              "the limit is %d cron jobs and steps to follow, found %d"
                  .formatted(Limits.FOLLOWED, follows.size()))
          .under("after");
    }
    JobCheck.checkNameOfSchedule(spec.getName());
    checkStillRun(pool, follows);
    String obstacle = new StepAncestry(pool, spec).obstacle(pool.nowMs());
    if (obstacle != null) {
      throw invalid("this job would never run, since " + obstacle);
    }
  }

  private static void checkStillRun(Pool pool, List<String> follows) {
    for (String name : follows) {
      if (requireNonNull(pool.job(name)).verdict() != null) {
        throw invalid(
            "%s starts no more runs, so this job would never run; apply that one again first"
                .formatted(name));
      }
    }
  }

  /** For a job that is to be reopened. */
  static void checkRetry(Pool pool, Job job) {
    checkKnown(pool, job.awaited().keySet());
    for (String name : new TreeSet<>(job.awaited().keySet())) {
      if (requireNonNull(pool.job(name)).schedule() != null) {
        throw invalid(
            "%s has runs now and never ends, so this job would wait for ever; submit it again"
                .formatted(name));
      }
    }
    if (job.spec().getSerial() == null) {
      return;
    }
    // It goes to the end of its line, and those that follow its instances wait for it again.
    for (Job follower : pool.eachDependentsOf(job)) {
      Stream<Job> waiting =
          Stream.concat(
              Stream.of(follower),
              reach(follower, from -> pool.dependentsOf(from).stream()).stream());
      Job ahead = waiting.filter(job::takesTurnsWith).findFirst().orElse(null);
      if (ahead != null) {
        throw Refusal.conflict(
            "%s has the same serial and would wait for %s, which would wait for its turn; retry when that job has ended"
                .formatted(ahead.name, job.name));
      }
    }
  }

  /** For an update of a live job. */
  public static void checkChange(Pool pool, Job job, JobSpec wanted) {
    wanted
        .getAfter()
        .forEach(
            (name, condition) -> {
              if (job.spec().getAfter().get(name) != condition) {
                Job other = pool.job(name);
                throw invalid(
                    other != null && awaits(pool, other, job)
                        ? "%s waits for %s already, so this would be a cycle"
                            .formatted(name, job.name)
                        : "a live job cannot take new dependencies; cancel it and submit it again");
              }
            });
    List<String> follows = job.schedule() == null ? List.of() : job.schedule().follows();
    if (!wanted.getAfter().keySet().containsAll(follows)) {
      throw invalid(
          "a step cannot stop following %s; cancel it and submit it again"
              .formatted(Words.some(follows, 5)));
    }
    checkStillRun(pool, follows);
    if (Specs.instances(wanted) != Specs.instances(job.spec())) {
      checkResize(pool, job, wanted, follows);
    }
  }

  /**
   * A cron job changes only later runs, so it may change before its steps do. No stranger can hold
   * a job to its size.
   */
  private static void checkResize(Pool pool, Job job, JobSpec wanted, List<String> follows) {
    wanted
        .getAfter()
        .forEach(
            (name, condition) -> {
              if (condition == Condition.EACH && follows.contains(name)) {
                checkSizes(wanted, requireNonNull(pool.job(name)).spec());
              } else if (condition == Condition.EACH) {
                throw invalid(
                    "`each` pairs its instances with those of %s, so it cannot change its size"
                        .formatted(name));
              }
            });
    for (Job other : pool.eachDependentsOf(job)) {
      if (other.spec().getUser().equals(job.spec().getUser())
          && DependencyWriter.awaitsInstancesOf(other, job.name)) {
        checkSizes(other.spec(), wanted);
      }
    }
  }

  private static void checkSizes(JobSpec spec, JobSpec awaited) {
    if (Specs.instances(spec) != Specs.instances(awaited)) {
      throw invalid(
          "`each` needs two jobs of one size, but %s has %s and %s has %d"
              .formatted(
                  awaited.getName(),
                  Words.count(Specs.instances(awaited), "instance"),
                  spec.getName().isEmpty() ? "this job" : spec.getName(),
                  Specs.instances(spec)));
    }
  }

  /** Whether a live job waits for or follows another, directly or not. */
  static boolean awaits(Pool pool, Job follower, Job leader) {
    return !follower.ended()
        && reach(
                leader,
                from ->
                    Stream.concat(
                        pool.dependentsOf(from).stream(), pool.followersOf(from).stream()))
            .contains(follower);
  }

  /**
   * After a new schedule: the steps under a cron job that can no longer run, in words, or nothing.
   */
  public static String strandedSteps(Pool pool, Job cronJob) {
    Map<Set<String>, Boolean> parted = new HashMap<>();
    List<String> steps = new ArrayList<>();
    for (Job step : reach(cronJob, from -> pool.followersOf(from).stream())) {
      if (requireNonNull(step.schedule()).follows().size() > 1
          && parted.size() < MOST_SETS_OF_SCHEDULES) {
        StepAncestry ancestry = new StepAncestry(pool, step.spec());
        if (parted.computeIfAbsent(
            ancestry.roots(), roots -> ancestry.firstSharedMs(pool.nowMs()) == Time.NEVER)) {
          steps.add(step.name);
        }
      }
    }
    return steps.isEmpty()
        ? ""
        : "; %s will not run until the cron jobs above are due at the same time again"
            .formatted(Words.some(steps, 5));
  }

  private static Set<Job> reach(Job start, Function<Job, Stream<Job>> next) {
    Set<Job> reached = new LinkedHashSet<>();
    Deque<Job> unseen = new ArrayDeque<>(List.of(start));
    while (!unseen.isEmpty()) {
      next.apply(unseen.remove()).filter(reached::add).forEach(unseen::add);
    }
    return reached;
  }

  private static Refusal invalid(String reason) {
    return Refusal.invalid(reason).under("after");
  }
}
