package dev.berth.engine.model;

import dev.berth.avro.state.Fit;
import dev.berth.engine.resources.Tally;
import dev.berth.schemas.spec.IdSet;
import dev.berth.schemas.spec.Specs;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A job's state as a gang. For any other job it is never {@link #gathering}. */
public final class Gang {
  /** By what they ask for, so that nothing depends on the order of the roles. */
  public static final Comparator<Variant> SMALLEST_FIRST =
      Comparator.comparing(Variant::request, Tally.SMALLEST_FIRST);

  private final Job job;

  // Durable.
  public boolean fellBack;

  /** Retries spent, and whether the present break has cost one already. */
  public int failures;

  public boolean charged;

  /** The timeout's clock: time counted so far, and since when it has been running. */
  public long waitedMs;

  public long clockSinceMs = Time.NONE;

  /** The value of the {@code within} label that it was placed on. */
  public @Nullable String domain;

  public int masterPort;

  // Derived: whether its minimum fits on empty nodes, and for which cluster and count that holds.
  public Fit onEmptyNodes = Fit.FITS;
  public long judgedAt = -1;
  public @Nullable Map<Variant, Integer> judgedNeeds;

  /** That, with its queue's limits and its fallback taken into account. */
  public Fit fit = Fit.FITS;

  Gang(Job job) {
    this.job = job;
  }

  void reset() {
    fellBack = false;
    failures = 0;
    charged = false;
    waitedMs = 0;
    clockSinceMs = Time.NONE;
  }

  /** Whether the job is a gang that has not fallen back. */
  public boolean binding() {
    return job.spec.getGang() != null && job.spec.getCron() == null && !fellBack;
  }

  public int min() {
    Integer min = job.spec.getGang().getMin();
    return min == null ? Specs.instances(job.spec) : min;
  }

  /** Whether it is below its minimum, and so must be placed as a whole. */
  public boolean gathering() {
    return binding() && job.instances.running.size() + job.instances.succeeded.size() < min();
  }

  public @Nullable String within() {
    return binding() ? job.spec.getGang().getWithin() : null;
  }

  /** When its timeout falls, while that is running. Even a timeout of zero gets one pass. */
  public long timeoutAtMs() {
    return clockSinceMs == Time.NONE
        ? Time.NEVER
        : clockSinceMs + Math.max(1, job.spec.getGang().getTimeoutMs() - waitedMs);
  }

  /** The instances that would make up its minimum: the smallest, and of those the lowest ids. */
  public IdSet members() {
    Instances instances = job.instances;
    IdSet left = instances.ids.copy().removeAll(instances.succeeded).removeAll(instances.failed);
    int needed = Math.max(0, min() - instances.succeeded.size());
    if (left.size() <= needed) {
      return left;
    }
    IdSet members = new IdSet();
    left.stream()
        .boxed()
        .sorted(Comparator.comparing(job::baseVariant, SMALLEST_FIRST))
        .limit(needed)
        .forEach(members::add);
    return members;
  }

  /** How many of each variant {@link #members} has, in the order of the roles. */
  public Map<Variant, Integer> needs() {
    if (job.base.size() == 1) {
      return Map.of(job.base.get(0), min() - job.instances.succeeded.size());
    }
    Map<Variant, Integer> needs = new LinkedHashMap<>();
    members().stream().forEach(id -> needs.merge(job.baseVariant(id), 1, Integer::sum));
    return needs;
  }

  public Tally total() {
    Tally total = new Tally();
    needs().forEach((variant, count) -> total.add(variant.request(), count));
    return total;
  }

  boolean allows(Node node) {
    String within = within();
    return within == null
        || domain == null
        || job.instances.occupied == 0
        || gathering()
        || domain.equals(node.labels.get(within));
  }
}
