package dev.berth.engine.model;

import dev.berth.avro.StopCause;
import dev.berth.engine.resources.Tally;
import dev.berth.schemas.spec.Specs;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One run of an instance, from its placement until its exit is confirmed or its node is lost. */
public final class Attempt {
  // Durable.
  public final long id;
  public final Instance instance;
  public final Variant variant;
  public final Node node;
  public final List<Integer> devices;
  public final long placedMs;

  /** The job's count when it was placed, which is what its agent was told. */
  public int instances;

  public @Nullable Roster roster;
  public long startedMs = Time.NONE;
  public long healthySinceMs = Time.NONE;
  public Map<String, Integer> ports = Map.of();

  /** The sequence number of the heartbeat that last changed it; older reports are stale. */
  public long reportedAt = -1;

  public @Nullable StopCause stopCause;

  /** When it should have ended, by its time limit or its stop grace. */
  public long endsByMs = Time.NEVER;

  /** When the scheduler next acts: the time limit passes, it counts as stuck, or it is fenced. */
  public long deadlineMs = Time.NEVER;

  /** It has ignored its stop for so long that nobody counts on its room. */
  public boolean stuck;

  /** What its agent was told under {@code onDisconnect: stop}. */
  public @Nullable Long disconnectAfterMs;

  public Attempt(
      long id,
      Instance instance,
      Variant variant,
      Node node,
      List<Integer> devices,
      long placedMs) {
    this.id = id;
    this.instance = instance;
    this.variant = variant;
    this.node = node;
    this.devices = devices;
    this.placedMs = placedMs;
    this.instances = Specs.instances(variant.job.spec);
  }

  public Job job() {
    return variant.job;
  }

  public Tally request() {
    return variant.request();
  }

  public boolean stopping() {
    return stopCause != null;
  }

  /** Whether its room is about to be free. */
  public boolean leaving() {
    return stopping() && !stuck;
  }

  public boolean available() {
    return !stopping() && healthySinceMs != Time.NONE;
  }

  /** Services never count as ending. */
  public boolean lasting() {
    return stopping() ? stuck : job().service();
  }
}
