package dev.berth.engine.state;

import static java.util.Objects.requireNonNullElse;

import dev.berth.avro.GangPeers;
import dev.berth.avro.StopCause;
import dev.berth.avro.TaskState;
import dev.berth.avro.state.StoredAttempt;
import dev.berth.engine.resources.Resources;
import dev.berth.schemas.spec.Specs;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One run of an instance, from its placement until its exit is confirmed or its node is lost. */
public final class Attempt {
  /** After this long past its stop grace, nobody counts on an attempt's room. */
  private static final long STUCK_AFTER_MS = 60_000;

  public final long id;
  public final Instance instance;
  public final Variant variant;
  public final Node node;
  public final List<Integer> devices;
  public final long placedMs;

  /** The job's count when it was placed, which is what its agent was told. */
  public final int instances;

  /** What its agent was told under {@code onDisconnect: stop}. */
  public final @Nullable Long disconnectAfterMs;

  /** Whether its job was when it was placed. */
  public final boolean verified;

  @Nullable Roster roster;
  long startedMs;
  long healthySinceMs;
  Map<String, Integer> ports;
  @Nullable String preparing;
  long reportedAt;
  @Nullable StopCause stopCause;
  long endsByMs;
  long deadlineMs;

  /** It has ignored its stop for so long that nobody counts on its room. */
  boolean stuck;

  boolean lingering;

  /** Its times are read too often to be kept boxed, so it does not keep the record. */
  Attempt(StoredAttempt stored, Instance instance, Spot spot) {
    this.instance = instance;
    variant = spot.variant();
    node = spot.node();
    devices = spot.devices();
    id = stored.getId();
    placedMs = stored.getPlacedMs();
    startedMs = requireNonNullElse(stored.getStartedMs(), Time.NONE);
    healthySinceMs = requireNonNullElse(stored.getHealthySinceMs(), Time.NONE);
    ports = stored.getPorts();
    preparing = stored.getPreparing();
    reportedAt = stored.getReportedAt();
    stopCause = stored.getStopCause();
    endsByMs = requireNonNullElse(stored.getEndsByMs(), Time.NEVER);
    deadlineMs = requireNonNullElse(stored.getDeadlineMs(), Time.NEVER);
    stuck = stored.getStuck();
    lingering = stored.getLingering();
    verified = stored.getVerified();
    disconnectAfterMs = stored.getDisconnectAfterMs();
    instances =
        stored.getInstances() > 0
            ? stored.getInstances()
            : job().everyNode() ? job().instances.ids.size() : Specs.instances(job().spec());
  }

  StoredAttempt toStored() {
    return new StoredAttempt(
        id,
        spot().toStored(),
        placedMs,
        Time.orNull(startedMs),
        Time.orNull(healthySinceMs),
        ports,
        reportedAt,
        stopCause,
        Time.orNull(endsByMs),
        Time.orNull(deadlineMs),
        stuck,
        disconnectAfterMs,
        instances,
        verified,
        preparing,
        lingering);
  }

  public Job job() {
    return variant.job;
  }

  public Spot spot() {
    return new Spot(variant, node, devices);
  }

  public Resources request() {
    return variant.request();
  }

  /** What it was told of its gang. */
  public @Nullable GangPeers peers() {
    return roster == null ? null : roster.peersOf(this);
  }

  /** About how large its placement is. */
  public long placementBytes() {
    int peers = job().gang == null ? 0 : job().instances.running.size();
    return variant.bytes() + (long) peers * node.address().length();
  }

  /** When its agent first reported it, or {@link Time#NONE}. */
  public long startedMs() {
    return startedMs;
  }

  /** What its node is doing for it, from its report of that until the start. */
  public @Nullable String preparing() {
    return preparing;
  }

  /** Whether its node has said anything of it. */
  public boolean answered() {
    return startedMs != Time.NONE || preparing != null;
  }

  public long healthySinceMs() {
    return healthySinceMs;
  }

  public Map<String, Integer> ports() {
    return ports;
  }

  /** The sequence number of the heartbeat that last changed it; older reports are stale. */
  public long reportedAt() {
    return reportedAt;
  }

  public @Nullable StopCause stopCause() {
    return stopCause;
  }

  /** When it should have ended, by its time limit or its stop grace. */
  public long endsByMs() {
    return endsByMs;
  }

  /** When an attempt that is stopping will count as stuck. */
  public long stuckAtMs() {
    return endsByMs + STUCK_AFTER_MS;
  }

  /**
   * When the scheduler next acts: a limit or a delay passes, it counts as stuck, or it is fenced.
   */
  public long deadlineMs() {
    return deadlineMs;
  }

  public boolean ended() {
    return instance.attempt != this && !outgoing();
  }

  /** Whether it has been set aside, so that its end says nothing about its instance. */
  public boolean outgoing() {
    return instance.outgoing == this;
  }

  public boolean stopping() {
    return stopCause != null;
  }

  /** Whether it is stopping, but runs on untold through its job's {@code shutdownDelay}. */
  public boolean lingering() {
    return lingering;
  }

  /** Whether its agent has been told to stop it. */
  public boolean told() {
    return stopping() && !lingering;
  }

  public TaskState state() {
    if (stopping()) {
      return TaskState.STOPPING;
    }
    if (preparing != null) {
      return TaskState.PREPARING;
    }
    return startedMs == Time.NONE ? TaskState.STARTING : TaskState.RUNNING;
  }

  /** Whether its room is about to be free. */
  public boolean leaving() {
    return stopping() && !stuck;
  }

  public boolean available() {
    return !stopping() && healthySinceMs != Time.NONE;
  }

  /**
   * Whether its job's {@code maxUnavailable} lets it be stopped. One that is down always may be.
   */
  public boolean dispensable() {
    return !available() || job().unavailable() < job().spec().getMaxUnavailable();
  }

  /** Whether its node is draining, or no longer meets its constraints. */
  public boolean misplaced() {
    return node.draining()
        || !variant.shape().matches(node)
        || (job().everyNode() && !job().base.get(0).shape().matches(node));
  }

  /** Whether all but room lets it be replaced on another node now. */
  public boolean mayMove() {
    Job job = job();
    if (job.verdict() != null
        || job.paused()
        || job.everyNode()
        || !job.instances.ids.contains(instance.id)
        || instance.awaitsSurge(instance.variant)) {
      return false;
    }
    // An update that watches this attempt must see it through first.
    return instance.surgesTo(instance.variant)
        ? instance.backoffUntilMs == Time.NONE && (job.rollout == null || !job.rollout.judges(this))
        : dispensable();
  }

  /** Services never count as ending. */
  boolean lasting() {
    return stopping() ? stuck : job().service();
  }
}
