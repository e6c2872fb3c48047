package dev.berth.engine.model;

import dev.berth.avro.Condition;
import dev.berth.avro.JobSpec;
import dev.berth.avro.JobState;
import dev.berth.avro.JobType;
import dev.berth.avro.OnUnsatisfiable;
import dev.berth.avro.Reason;
import dev.berth.avro.Waiting;
import dev.berth.avro.state.Fit;
import dev.berth.schemas.spec.IdSet;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A job's header. Its instances are in {@link #instances}. */
public final class Job {
  public static final Comparator<Job> BY_ID = (a, b) -> Long.compare(a.id, b.id);

  // Durable.
  public final long id;
  public final String name;
  public final String requestId;
  public final long submittedMs;

  /** Without its tasks, which {@link #base} has: one for each role, or just one. */
  public JobSpec spec;

  public List<Variant> base = List.of();
  public final List<Variant> variants = new ArrayList<>(1);
  public final Instances instances = new Instances(this);
  public @Nullable Rollout rollout;
  public final Gang gang;

  /** How it will end, once that is decided. From then on nothing of it starts. */
  public @Nullable JobState verdict;

  public String message = "";
  public long startedMs = Time.NONE;
  public long endedMs = Time.NONE;
  public boolean held;

  /** How often it has been reopened by {@code retry}. */
  public int round;

  /** The conditions of {@code after} that are not yet met. */
  public Map<String, Condition> awaited = Map.of();

  public boolean dependencyFailed;
  public long starts;
  public long stops;
  public long failures;
  public long preemptions;
  public long runs;
  public long nextRunMs = Time.NEVER;
  public @Nullable String cronJob;

  /** Since when it has had work that only limits or room hold back. */
  public long waitingSinceMs = Time.NONE;

  /** The worst fit of its waiting work, since when, and whether its owner has been told. */
  public Fit fit = Fit.FITS;

  public long fitSinceMs;
  public boolean notified;

  /** Its rank in a {@code short} queue. */
  public double size;

  public @Nullable Reason publishedReason;
  public long wakeMs = Time.NEVER;

  // Derived.
  public Member member;
  public final Spread spread = new Spread(this);

  /** The cron job of a live run, and the live runs of a cron job. */
  public @Nullable Job parent;

  public List<Job> liveRuns = List.of();

  /** Whether it makes its user active, and whether any of it is in the pool's order. */
  public boolean active;

  public boolean inLine;

  /** The worst fit of its waiting work as the pool stands. {@link #fit} follows it. */
  public Fit judged = Fit.FITS;

  /**
   * Whether it is in line and has waited long enough to preempt, and to reserve for unknown time.
   */
  public boolean mayPreempt;

  public boolean patient;
  public @Nullable Waiting publishedWait;

  /** It has left the pool, though lists of changes may still hold it. */
  public boolean forgotten;

  // Marks of Changes.
  boolean unsettled;
  boolean unsaved;
  boolean unpublished;
  public final IdSet unsavedChunks = new IdSet();
  public final IdSet unpublishedChunks = new IdSet();

  public Job(long id, String requestId, long submittedMs, JobSpec spec, Member member) {
    this.id = id;
    this.name = spec.getName();
    this.requestId = requestId;
    this.submittedMs = submittedMs;
    this.spec = spec;
    this.member = member;
    this.gang = new Gang(this);
  }

  public Queue queue() {
    return member.queue;
  }

  public boolean service() {
    return spec.getType() == JobType.SERVICE;
  }

  public boolean ended() {
    return endedMs != Time.NONE;
  }

  public boolean preemptible() {
    return spec.getPreemptible() == null ? !service() : spec.getPreemptible();
  }

  public boolean returnsUnsatisfiable() {
    OnUnsatisfiable policy = spec.getOnUnsatisfiable();
    return policy == null ? !service() : policy == OnUnsatisfiable.REJECT;
  }

  /** Whether its owner or another job keeps it from starting anything. */
  public boolean paused() {
    return held || !awaited.isEmpty();
  }

  public boolean atMaxRunning() {
    return spec.getMaxRunning() != null && instances.occupied >= spec.getMaxRunning();
  }

  /** The variant that the job's own spec gives an instance. */
  public Variant baseVariant(int instance) {
    return base.get(JobSpecs.roleOf(spec, instance));
  }

  /** The spec of an instance's next attempt. */
  public Variant variantOf(int id) {
    Instance instance = instances.find(id);
    return instance == null ? baseVariant(id) : instance.variant;
  }

  /** Whether the instance has a part in the current or last update. */
  public boolean inUpdate(Instance instance) {
    return rollout != null && instance.update == rollout.status.getNumber();
  }

  /** The instance that the update would change next but cannot, or null. */
  public @Nullable Instance blockedChange() {
    return rollout != null && rollout.blocked ? instances.get(rollout.toChange.first()) : null;
  }

  /** Makes a live job one of this cron job's runs. */
  public void adopt(Job run) {
    run.parent = this;
    liveRuns = Stream.concat(liveRuns.stream(), Stream.of(run)).toList();
  }

  /** Begins a new round of an ended job. */
  public void reopen(Member in) {
    member = in;
    round++;
    verdict = null;
    message = "";
    endedMs = Time.NONE;
    held = false;
    dependencyFailed = false;
    cronJob = null;
    fit = Fit.FITS;
    gang.reset();
  }

  /** Whether {@code maxPer} and a gang's {@code within} let one more of the variant go there. */
  public boolean allows(Variant variant, Node node) {
    return gang.allows(node) && spread.allows(variant, node);
  }
}
