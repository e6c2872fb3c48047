package dev.berth.simulator.replay;

import dev.berth.avro.AttemptPlaced;
import dev.berth.avro.Event;
import dev.berth.avro.JobChange;
import dev.berth.avro.JobChanged;
import dev.berth.avro.JobSpec;
import dev.berth.avro.JobState;
import dev.berth.avro.NodeChanged;
import dev.berth.avro.NodeState;
import dev.berth.avro.StopCause;
import dev.berth.schemas.spec.Quantities;
import dev.berth.simulator.cluster.NodeSpec;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** Counts a stretch's figures from events. The log and the replay each have one. */
final class Tally {
  /** The pool, a queue or a user. */
  static final class Account {
    private final LongStream.Builder jobKeys = LongStream.builder();
    private final LongStream.Builder waitsMs = LongStream.builder();
    private final Map<String, Double> used = new HashMap<>();
    private long waiting;
    private long preemptions;
    private long rejections;

    /** Call it once. */
    Comparison.Figures figures(Map<String, Double> offered) {
      long[] sorted = waitsMs.build().sorted().toArray();
      Comparison.Waits waits =
          sorted.length == 0
              ? null
              : new Comparison.Waits(
                  Arrays.stream(sorted).average().orElseThrow(),
                  quantile(sorted, 0.5),
                  quantile(sorted, 0.95),
                  sorted[sorted.length - 1]);
      Map<String, Double> utilisation = new TreeMap<>(Quantities.ORDER);
      offered.forEach(
          (resource, amount) -> {
            if (amount > 0) {
              utilisation.put(resource, 100 * used.getOrDefault(resource, 0.0) / amount);
            }
          });
      return new Comparison.Figures(
          jobKeys.build().distinct().count(),
          sorted.length,
          waiting,
          preemptions,
          rejections,
          waits,
          utilisation);
    }

    /** Between the two nearest, as in a report. */
    private static double quantile(long[] sorted, double share) {
      double place = share * (sorted.length - 1);
      long below = sorted[(int) place];
      return below + (place % 1) * (sorted[(int) Math.ceil(place)] - below);
    }
  }

  private static final class Job {
    final long key;
    final String user;
    String queue;
    boolean schedule;
    boolean live = true;
    int attempts;
    List<Account> countedIn = List.of();

    Job(long key, String user, String queue) {
      this.key = key;
      this.user = user;
      this.queue = queue;
    }
  }

  private record Held(@Nullable Job job, Map<String, Long> amounts, long sinceMs) {}

  final Account pool = new Account();
  final Map<String, Account> queues = new HashMap<>();
  final Map<String, Account> users = new HashMap<>();

  /** Amounts times milliseconds, of nodes that were not lost. */
  final Map<String, Double> offered = new HashMap<>();

  private final Stretch stretch;
  private final Map<String, Job> jobs = new HashMap<>();
  private final Map<Long, Held> attempts = new HashMap<>();
  private final Map<String, Held> nodes = new HashMap<>();
  private long startMs = NodeSpec.NEVER;

  Tally(Stretch stretch) {
    this.stretch = stretch;
  }

  /**
   * @param key tells the event's job from others
   */
  void take(Event event, long key) {
    long timeMs = event.getTimeMs();
    if (timeMs >= stretch.untilMs()) {
      return;
    }
    startMs = Math.min(startMs, timeMs);
    if (event.getSubmitted() != null) {
      JobSpec spec = event.getSubmitted().getSpec();
      Job job = new Job(key, spec.getUser(), spec.getQueue());
      job.schedule =
          spec.getCron() != null
              || spec.getAfter().keySet().stream()
                  .map(jobs::get)
                  .anyMatch(other -> other != null && other.schedule);
      jobs.put(event.getJob(), job);
    } else if (event.getPlaced() != null) {
      placed(event, key);
    } else if (event.getStopping() != null) {
      Held held = attempts.get(event.getStopping().getAttemptId());
      if (held != null
          && event.getStopping().getCause() == StopCause.PREEMPTED
          && stretch.contains(timeMs)) {
        accounts(Objects.requireNonNull(held.job())).forEach(account -> account.preemptions++);
      }
    } else if (event.getAttemptEnded() != null) {
      free(event.getAttemptEnded().getAttemptId(), timeMs);
    } else if (event.getNodeChanged() != null) {
      NodeChanged changed = event.getNodeChanged();
      boolean there = changed.getState() != null && changed.getState() != NodeState.LOST;
      Held before =
          nodes.put(
              event.getNode(), new Held(null, there ? changed.getCapacity() : Map.of(), timeMs));
      if (before != null) {
        add(offered, before, timeMs);
      }
    } else if (event.getJobId() != null && jobs.containsKey(event.getJob())) {
      changed(jobs.get(event.getJob()), event);
    }
  }

  private void placed(Event event, long key) {
    AttemptPlaced placed = event.getPlaced();
    Job known = jobs.get(event.getJob());
    Job job = known != null ? known : new Job(key, placed.getUser(), placed.getQueue());
    job.attempts++;
    attempts.put(placed.getAttemptId(), new Held(job, placed.getResources(), event.getTimeMs()));
    if (stretch.contains(event.getTimeMs())) {
      // The replay cannot wait from before the log's start.
      long waitMs = event.getTimeMs() - Math.max(startMs, placed.getWaitingSinceMs());
      accounts(job).forEach(account -> account.waitsMs.add(waitMs));
    }
  }

  private void changed(Job job, Event event) {
    JobChanged changed = event.getChanged();
    if (changed != null) {
      if (changed.getSpec() != null && !changed.getSpec().getQueue().equals(job.queue)) {
        job.queue = changed.getSpec().getQueue();
        job.countedIn = List.of();
      }
      job.live |= changed.getChange() == JobChange.RETRIED;
    } else if (event.getEnded() != null) {
      job.live = false;
      if (stretch.contains(event.getTimeMs())) {
        accounts(job)
            .forEach(
                account ->
                    account.rejections += event.getEnded().getState() == JobState.REJECTED ? 1 : 0);
      }
    }
  }

  /** A job that the replay did not admit. */
  void refused(LoggedJob job, long timeMs) {
    if (stretch.contains(timeMs)) {
      accounts(new Job(job.key, job.submitted.getUser(), job.submitted.getQueue()))
          .forEach(account -> account.rejections++);
    }
  }

  /** An attempt whose end the log has lost. If it was its job's last, so was the end of that. */
  void endedUnseen(long attemptId, long timeMs) {
    Held held = attempts.get(attemptId);
    free(attemptId, timeMs);
    Job job = held == null ? null : held.job();
    if (job != null && job.attempts == 0) {
      job.live = false;
    }
  }

  private void free(long attemptId, long timeMs) {
    Held held = attempts.remove(attemptId);
    if (held != null) {
      Job job = Objects.requireNonNull(held.job());
      job.attempts--;
      if (timeMs >= stretch.sinceMs()) {
        accounts(job).forEach(account -> add(account.used, held, timeMs));
      }
    }
  }

  /** Counts what is still there at the end of the stretch. */
  void finish() {
    for (Job job : jobs.values()) {
      if (job.live) {
        accounts(job)
            .forEach(account -> account.waiting += job.attempts == 0 && !job.schedule ? 1 : 0);
      }
    }
    List.copyOf(attempts.keySet()).forEach(id -> free(id, stretch.untilMs()));
    nodes.values().forEach(node -> add(offered, node, stretch.untilMs()));
  }

  private void add(Map<String, Double> sums, Held held, long untilMs) {
    double spanMs = (double) stretch.overlapMs(held.sinceMs(), untilMs);
    held.amounts()
        .forEach((resource, amount) -> sums.merge(resource, amount * spanMs, Double::sum));
  }

  /** Those of a job that was live in the stretch, which they now count. */
  private List<Account> accounts(Job job) {
    if (job.countedIn.isEmpty()) {
      job.countedIn =
          List.of(
              pool,
              queues.computeIfAbsent(job.queue, name -> new Account()),
              users.computeIfAbsent(job.user, name -> new Account()));
      job.countedIn.forEach(account -> account.jobKeys.add(job.key));
    }
    return job.countedIn;
  }
}
