package dev.berth.simulator.check;

import dev.berth.avro.Condition;
import dev.berth.avro.Event;
import dev.berth.avro.JobChange;
import dev.berth.avro.RejectionCode;
import dev.berth.schemas.spec.CronSchedule;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BinaryOperator;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Follows the runs of cron jobs and steps. A run's name tells its scheduled time. */
final class StepRules {
  private static final DateTimeFormatter SUFFIX =
      DateTimeFormatter.ofPattern("-yyyyMMdd[-][_]HHmm");

  private record Time(KnownJob step, Instant due) {}

  private final Ledger ledger;
  private final Map<Time, Set<KnownJob>> met = new LinkedHashMap<>();

  /** By the names that steps' runs may get. */
  private final Map<String, Instant> dues = new HashMap<>();

  /** By the names of runs: until when the times lie that each stands for. */
  private final Map<String, Instant> untils = new HashMap<>();

  private final Set<Time> started = new HashSet<>();
  private final Set<String> neverRan = new HashSet<>();
  private final Set<KnownJob> submitted = new HashSet<>();

  StepRules(Ledger ledger) {
    this.ledger = ledger;
  }

  void happened(Event event) {
    if (event.getSubmitted() != null) {
      KnownJob job = ledger.job(event.getJobId());
      submitted.add(job);
      if (job.cronJob != null) {
        noteStretch(job.cronJob, job.name);
        began(job.cronJob, job.name);
        tell(job.cronJob, job.name, condition -> condition == Condition.EACH);
      }
    } else if (event.getRejected() != null
        && event.getRejected().getCode() == RejectionCode.DEPENDENCY_FAILED) {
      neverRan.add(event.getJob());
    } else if (event.getChanged() != null
        && event.getChanged().getChange() == JobChange.RUN_ENDED) {
      String[] words = event.getChanged().getMessage().split("[ :]", 3);
      ended(ledger.job(event.getJobId()), words[0], words[1]);
    } else if (event.getChanged() != null
        && event.getChanged().getChange() == JobChange.RUN_SKIPPED) {
      KnownJob job = ledger.job(event.getJobId());
      began(job, event.getChanged().getMessage().split("[ ,]", 3)[1]);
    }
  }

  private void ended(KnownJob parent, String run, String state) {
    KnownJob known = ledger.latestByName.get(run);
    if (known == null || known.cronJob != parent) {
      noteStretch(parent, run);
      began(parent, run);
    }
    boolean failed = state.equals("failed") || (!neverRan.remove(run) && state.equals("rejected"));
    tell(
        parent,
        run,
        condition ->
            condition == Condition.END
                || (condition == Condition.FAILURE && failed)
                || (condition == Condition.SUCCESS && state.equals("succeeded")));
  }

  private void began(KnownJob job, String run) {
    if (!job.follows.isEmpty()) {
      Time time = new Time(job, dueOf(job, run));
      Rule.STEP.require(
          isMet(time), "{} begins, and only {} have met their conditions", run, met.get(time));
      Rule.STEP.require(started.add(time), "{} begins twice", run);
    }
  }

  private void tell(KnownJob parent, String run, Predicate<Condition> isMet) {
    for (KnownJob step : submitted) {
      if (step.follows.stream()
          .anyMatch(followed -> followed.job() == parent && isMet.test(followed.condition()))) {
        Instant due = dueOf(parent, run);
        Instant until = untils.getOrDefault(run, due);
        List<CronSchedule> roots =
            rootsOf(step)
                .sorted(Comparator.comparing(root -> root.name))
                .map(root -> CronSchedule.of(root.spec.getCron()))
                .toList();
        Instant shared =
            Stream.iterate(due, time -> !time.isAfter(until), time -> time.plusSeconds(60))
                .filter(
                    time ->
                        roots.stream()
                            .allMatch(
                                root ->
                                    root.nextAfterMs(time.toEpochMilli() - 1)
                                        == time.toEpochMilli()))
                .findFirst()
                .orElse(due);
        String name =
            step.name
                + (shared.equals(due)
                    ? run.substring(parent.name.length())
                    : roots.get(0).runSuffix(shared.toEpochMilli()));
        dues.put(name, shared);
        untils.merge(name, until, BinaryOperator.minBy(Comparator.naturalOrder()));
        met.computeIfAbsent(new Time(step, shared), unused -> new HashSet<>()).add(parent);
      }
    }
  }

  private void noteStretch(KnownJob job, String run) {
    if (job.spec.getCron() != null) {
      Instant due = dueOf(job, run);
      boolean catchesUp =
          CronSchedule.of(job.spec.getCron()).nextAfterMs(due.toEpochMilli()) <= ledger.nowMs;
      untils.put(run, catchesUp ? Instant.ofEpochMilli(ledger.nowMs) : due);
    }
  }

  private static Stream<KnownJob> rootsOf(KnownJob job) {
    return job.follows.isEmpty()
        ? Stream.of(job)
        : job.follows.stream().flatMap(followed -> rootsOf(followed.job())).distinct();
  }

  private Instant dueOf(KnownJob job, String run) {
    if (job.spec.getCron() == null) {
      return dues.getOrDefault(run, Instant.MIN);
    }
    String suffix = run.substring(job.name.length());
    ZonedDateTime due =
        LocalDateTime.parse(suffix, SUFFIX).atZone(ZoneId.of(job.spec.getCron().getZone()));
    return (suffix.contains("_") ? due.withLaterOffsetAtOverlap() : due).toInstant();
  }

  private boolean isMet(Time time) {
    return met.getOrDefault(time, Set.of()).size() == time.step.follows.size();
  }

  void settled() {
    for (Time time : met.keySet()) {
      Rule.STEP.require(
          !isMet(time)
              || started.contains(time)
              || !isLive(time.step)
              || time.step.held
              || time.step.waitsForDependency() != Truth.NO,
          "{} has no run for {}",
          time.step,
          time.due);
    }
    for (KnownJob step : submitted) {
      Rule.STEP.require(
          !isLive(step) || step.follows.stream().allMatch(followed -> followed.job().end == null),
          "{} can never run again, and is not rejected",
          step);
    }
  }

  private static boolean isLive(KnownJob job) {
    return job.end == null && !job.cancelled && !job.hadWorkReturned;
  }
}
