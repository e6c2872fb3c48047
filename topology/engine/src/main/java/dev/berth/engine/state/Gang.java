package dev.berth.engine.state;

import dev.berth.avro.GangSpec;
import dev.berth.avro.JobSpec;
import dev.berth.avro.state.StoredGang;
import dev.berth.engine.resources.MutableResources;
import dev.berth.engine.resources.Resources;
import dev.berth.schemas.spec.IdSet;
import dev.berth.schemas.spec.Ids;
import dev.berth.schemas.spec.Specs;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The part of a job whose instances start together. */
public final class Gang {
  /** By what they ask for, so that nothing depends on the order of the roles. */
  public static final Comparator<Variant> SMALLEST_FIRST =
      Comparator.comparing(Variant::request, Resources.SMALLEST_FIRST);

  public final Job job;
  final StoredGang stored;

  Gang(Job job, StoredGang stored) {
    this.job = job;
    this.stored = stored;
  }

  static StoredGang newRecord() {
    StoredGang stored = new StoredGang();
    stored.setClockSinceMs(Time.NONE);
    stored.setRanked("");
    return stored;
  }

  void reset() {
    stored.setFellBack(false);
    stored.setFailures(0);
    resetBreak();
  }

  void resetBreak() {
    stored.setCharged(false);
    stored.setWaitedMs(0);
    stored.setClockSinceMs(Time.NONE);
  }

  public GangSpec spec() {
    return job.spec().getGang();
  }

  public boolean fellBack() {
    return stored.getFellBack();
  }

  /** Retries spent. */
  public int failures() {
    return stored.getFailures();
  }

  /** Whether the present break has cost a retry already. */
  public boolean charged() {
    return stored.getCharged();
  }

  public int masterPort() {
    return stored.getMasterPort();
  }

  public int min() {
    return min(job.spec());
  }

  public static int min(JobSpec spec) {
    Integer min = spec.getGang().getMin();
    return min == null ? Specs.instances(spec) : min;
  }

  /** How many members it could lose and stay at its minimum. Negative if it is below that. */
  public int spareMembers() {
    return job.instances.running.size() + job.instances.succeeded.size() - min();
  }

  /** The label whose value all its nodes must share, while that binds it. */
  public @Nullable String within() {
    return job.bindingGang() == null ? null : spec().getWithin();
  }

  /** When its timeout falls, while that is running. Even a timeout of zero gets one pass. */
  public long timeoutAtMs() {
    return stored.getClockSinceMs() == Time.NONE
        ? Time.NEVER
        : stored.getClockSinceMs() + Math.max(1, spec().getTimeoutMs() - stored.getWaitedMs());
  }

  /** When the last of its minimum must have ended, if they start then. */
  public long endsBy(long startMs) {
    return needs().keySet().stream().mapToLong(v -> v.shape().endsBy(startMs)).max().orElseThrow();
  }

  /** The instances that share one world size. One that starts later has its rank waiting. */
  Ids ranked() {
    return fellBack() || stored.getRanked().isEmpty()
        ? job.instances.ids
        : IdSet.parse(stored.getRanked());
  }

  /** The instances that would make up its minimum. */
  public IdSet members() {
    Instances instances = job.instances;
    return smallest(
        instances.ids.copy().removeAll(instances.succeeded).removeAll(instances.failed),
        Math.max(0, min() - instances.succeeded.size()),
        id -> job.baseVariant(id).request());
  }

  /** So many of these instances: the smallest, and of those the lowest ids. */
  public static IdSet smallest(IdSet ids, int count, Function<Integer, Resources> requestOf) {
    if (ids.size() <= count) {
      return ids;
    }
    IdSet members = new IdSet();
    ids.stream()
        .boxed()
        .sorted(Comparator.comparing(requestOf, Resources.SMALLEST_FIRST))
        .limit(count)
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

  public Resources total() {
    MutableResources total = new MutableResources();
    needs().forEach((variant, count) -> total.add(variant.request(), count));
    return total;
  }

  /** Whether a member beyond the minimum may go there: it follows the others into their domain. */
  boolean allows(Node node) {
    String within = within();
    return within == null
        || stored.getDomain() == null
        || job.instances.occupied == 0
        || job.gathering()
        || stored.getDomain().equals(node.labels.get(within));
  }
}
