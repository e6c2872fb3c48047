package dev.berth.engine.model;

import dev.berth.avro.JobSpec;
import dev.berth.avro.PoolSpec;
import dev.berth.avro.QueueSpec;
import dev.berth.avro.TaskSpec;
import dev.berth.engine.resources.ResourceNames;
import dev.berth.engine.resources.Tally;
import dev.berth.schemas.spec.Refusal;
import dev.berth.schemas.spec.Text;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Everything that one engine knows. */
public final class Pool {
  /** Instances in one record of the status topic. */
  public static final int STATUS_CHUNK = 64;

  /** How many transitions one call into the engine makes before it leaves the rest to the next. */
  public static final int BUDGET = 2_000;

  // Durable.
  public final String name;
  public boolean configured;

  /** Without its queues, which have an entry each. */
  public PoolSpec spec = PoolSpec.newBuilder().build();

  public long nowMs;
  public long sequence;
  public long lastJobId;
  public long lastAttemptId;

  /** Something has changed that may let waiting work start. */
  public boolean placementDue;

  /** When preemption should next be thought about from the top of the order, pauses aside. */
  public long preemptAtMs = Time.NEVER;

  public long preemptNotBeforeMs;

  /** How far down the order the last round of preemption got, if it was cut short. */
  public int preemptResumeAt;

  public @Nullable Reservation reservation;
  public final Map<String, Job> jobs = new HashMap<>();

  /** By path, so that parents come before their children. The root is not among them. */
  public final TreeMap<String, Queue> queues = new TreeMap<>();

  /** The run times of each user's last two jobs in {@code short} queues. */
  public final Map<String, List<Long>> runTimesMs = new HashMap<>();

  public final ResourceNames names = new ResourceNames();
  public final Changes changes = new Changes();
  public final Templates templates = new Templates(names, changes);
  public final Effort effort = new Effort();
  public final Cluster cluster = new Cluster(names, effort);
  public final Mix mix = new Mix();

  // Derived.
  public final Queue root = new Queue(QueueSpec.newBuilder().setPath("").build(), null);
  public int budget;

  /** The queues' limits have not been worked out since their configuration changed. */
  public boolean limitsStale;

  public boolean anyGuarantee;

  /** Live jobs by when they next need attention, and ended ones by when they ended. */
  public final TreeSet<Job> timers = new TreeSet<>((a, b) -> order(a.wakeMs, a.id, b.wakeMs, b.id));

  public final TreeSet<Job> ended =
      new TreeSet<>((a, b) -> order(a.endedMs, a.id, b.endedMs, b.id));

  /** Attempts whose room will be free by a known time. */
  public final TreeSet<Attempt> ending =
      new TreeSet<>((a, b) -> order(a.endsByMs, a.id, b.endsByMs, b.id));

  public final TreeSet<Attempt> deadlines =
      new TreeSet<>((a, b) -> order(a.deadlineMs, a.id, b.deadlineMs, b.id));

  /** Shapes with waiting instances, smallest CPU first. */
  public final TreeSet<Shape> waitingShapes =
      new TreeSet<>(
          (a, b) -> order(a.request.get(Tally.CPU), a.serial, b.request.get(Tally.CPU), b.serial));

  /** The cluster's count of freeings when no shape in line fitted anywhere, or -1. */
  public long allFullAt = -1;

  public final Set<Job> waitingJobs = new LinkedHashSet<>();
  public final Set<Job> waitingGangs = new LinkedHashSet<>();
  public final TreeSet<Job> claimants = new TreeSet<>(Job.BY_ID);

  /** Jobs with an update or a drain that may depend on room. */
  public final TreeSet<Job> movers = new TreeSet<>(Job.BY_ID);

  /** The live jobs that wait for the job of each name. */
  public final Map<String, TreeSet<Job>> dependents = new HashMap<>();

  private final TreeMap<Integer, Integer> prioritiesInLine = new TreeMap<>();
  public int jobsThatMayPreempt;
  public int patientJobs;

  /** Live attempts that are expected to end, at a known time or not. */
  public int passingAttempts;

  public Pool(String name) {
    this.name = name;
    this.configured = name.equals("default");
  }

  private static int order(long key, long id, long otherKey, long otherId) {
    return key != otherKey ? Long.compare(key, otherKey) : Long.compare(id, otherId);
  }

  /** The one way to change an instance: it keeps the job's sets right and marks it for storage. */
  public void change(Instance instance, Runnable change) {
    Job job = instance.job;
    boolean wasRunning = job.instances.occupied > 0;
    job.instances.file(instance, false);
    change.run();
    job.instances.file(instance, true);
    if (wasRunning != job.instances.occupied > 0) {
      countRunning(job, wasRunning ? -1 : 1);
    }
    job.unsavedChunks.add(instance.id / Instances.CHUNK);
    job.unpublishedChunks.add(instance.id / STATUS_CHUNK);
    changes.touch(job);
  }

  /** Changes when or whether a live attempt will end, as {@link #change} does its instance. */
  public void changeOutlook(Attempt attempt, Runnable change) {
    change(attempt.instance, () -> Accounts.changeOutlook(this, attempt, change));
  }

  /** The node that a user has named, or a refusal. */
  public Node knownNode(String nodeName) {
    Node node = cluster.nodes.get(nodeName);
    if (node == null) {
      throw Refusal.invalid(
          "pool %s has no node %s; `berth nodes` lists them".formatted(name, Text.quote(nodeName)));
    }
    return node;
  }

  /** Counts a job as running in its queues, or with -1 no longer. */
  public void countRunning(Job job, int count) {
    for (Queue queue = job.queue(); queue != null; queue = queue.parent) {
      queue.runningJobs += count;
    }
    changes.publish(job.queue());
    if (job.preemptible()) {
      count(job.queue().preemptiblePriorities, job.spec.getPriority(), count);
      count(root.preemptiblePriorities, job.spec.getPriority(), count);
    }
  }

  /** Counts a variant as in line, or with -1 no longer. */
  public void countInLine(Variant variant, int count) {
    variant.shape().inLine += count;
    count(prioritiesInLine, variant.priority, count);
  }

  private static void count(Map<Integer, Integer> counts, int priority, int count) {
    counts.merge(priority, count, (a, b) -> a + b == 0 ? null : a + b);
  }

  /** Whether something in line has a higher priority than some preemptible job that runs. */
  public boolean anyPriorityGap() {
    return !prioritiesInLine.isEmpty()
        && root.preemptiblePriorities.lowerKey(prioritiesInLine.lastKey()) != null;
  }

  /** Replaces the job's own settings. */
  public void respec(Job job, JobSpec bare) {
    boolean running = job.instances.occupied > 0;
    if (running) {
      countRunning(job, -1);
    }
    job.spec = bare;
    if (running) {
      countRunning(job, 1);
    }
    changes.touch(job);
    reconsider();
  }

  /** Asks for a placement pass, and for preemption to be thought about after it. */
  public void reconsider() {
    placementDue = true;
    preemptAtMs = Math.min(preemptAtMs, nowMs);
    changes.poolUnsaved = true;
    changes.reasonsStale = true;
  }

  /** When the next round of preemption runs. One that was cut short is finished first. */
  public long preemptDueMs() {
    return preemptResumeAt > 0 ? preemptNotBeforeMs : Math.max(preemptAtMs, preemptNotBeforeMs);
  }

  public void wake(Job job, long atMs) {
    if (job.wakeMs != atMs) {
      setTimer(job, atMs);
      changes.save(job);
    }
  }

  /**
   * Brings a job's timer forward, for a cause that loading would find again. One change to the pool
   * may do that to a whole backlog, which no transaction could store, so only the first are stored.
   */
  public void wakeBy(Job job, long atMs) {
    if (atMs < job.wakeMs) {
      setTimer(job, atMs);
      if (changes.unsavedJobs() < BUDGET) {
        changes.save(job);
      }
    }
  }

  private void setTimer(Job job, long atMs) {
    if (job.wakeMs != Time.NEVER) {
      timers.remove(job);
    }
    job.wakeMs = atMs;
    if (atMs != Time.NEVER) {
      timers.add(job);
    }
  }

  private Variant variantOf(Job job, TaskSpec task, @Nullable String role, int version) {
    Template template = templates.intern(JobSpecs.normalise(task));
    for (Variant variant : job.variants) {
      if (variant.template == template && Objects.equals(variant.role, role)) {
        return variant;
      }
    }
    int index = job.variants.isEmpty() ? 0 : job.variants.get(job.variants.size() - 1).index + 1;
    Variant variant = new Variant(job, index, version, template, role);
    templates.retain(template);
    job.variants.add(variant);
    return variant;
  }

  /** The job's variants for a whole spec: one for each role, or just one. */
  public List<Variant> variantsOf(Job job, JobSpec whole) {
    int version =
        job.variants.isEmpty() ? 1 : job.variants.get(job.variants.size() - 1).version + 1;
    if (whole.getRoles().isEmpty()) {
      return List.of(variantOf(job, whole.getTask(), null, version));
    }
    return whole.getRoles().stream()
        .map(role -> variantOf(job, role.getTask(), role.getName(), version))
        .toList();
  }

  public void reserveNothingFor(Job job) {
    if (reservation != null && reservation.holder().job == job) {
      reserve(null);
    }
  }

  public void reserve(@Nullable Reservation next) {
    if (Objects.equals(reservation, next)) {
      return;
    }
    if (reservation != null) {
      changes.publish(reservation.holder().job);
      for (Spot spot : reservation.spots()) {
        if (!spot.node().reserved.isEmpty()) {
          spot.node().reserved.clear();
          cluster.freed(spot.node());
          changes.unpublishedNodes.add(spot.node());
        }
      }
    }
    reservation = next;
    if (next != null) {
      for (Spot spot : next.spots()) {
        spot.node().reserved.add(spot);
        spot.node().reservedStartMs = next.startMs();
        spot.node().roomChanged();
        changes.unpublishedNodes.add(spot.node());
      }
    }
    changes.reservationUnsaved = true;
    changes.reasonsStale = true;
  }
}
