package dev.berth.engine.placement;

import static java.util.Objects.requireNonNull;

import dev.berth.engine.jobs.Line;
import dev.berth.engine.jobs.Tasks;
import dev.berth.engine.model.Claim;
import dev.berth.engine.model.Instance;
import dev.berth.engine.model.Job;
import dev.berth.engine.model.Node;
import dev.berth.engine.model.Pool;
import dev.berth.engine.model.Queue;
import dev.berth.engine.model.Spot;
import dev.berth.engine.model.Time;
import dev.berth.engine.model.Variant;
import dev.berth.engine.queues.Caps;
import dev.berth.engine.resources.Room;
import dev.berth.engine.resources.Tally;
import dev.berth.engine.search.Search;
import dev.berth.schemas.spec.IdSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Starts the instances for which room was kept, once it is free, and gives up claims that lapse.
 */
public final class Claims {
  private final Pool pool;
  private final Search search;
  private final Tasks tasks;
  private final Line line;

  public Claims(Pool pool, Search search, Tasks tasks, Line line) {
    this.pool = pool;
    this.search = search;
    this.tasks = tasks;
    this.line = line;
  }

  /** When the job's next claim lapses. */
  public static long nextExpiryMs(Pool pool, Job job) {
    long nextMs = Time.NEVER;
    IdSet claimed = job.instances.claimed;
    for (int id = claimed.first(); id >= 0; id = claimed.next(id + 1)) {
      long expiresMs = claimOf(job.instances.get(id)).expiresMs();
      nextMs = expiresMs > pool.nowMs ? Math.min(nextMs, expiresMs) : nextMs;
    }
    return nextMs;
  }

  private static Claim claimOf(Instance instance) {
    return requireNonNull(instance.claim);
  }

  public void redeem() {
    if (pool.claimants.isEmpty()) {
      return;
    }
    for (Job job : List.copyOf(pool.claimants)) {
      if (job.gang.gathering()) {
        redeemTogether(job);
      } else {
        job.instances.forEachObject(job.instances.claimed, this::redeem);
      }
      line.refresh(job);
    }
  }

  private void redeem(Instance instance) {
    if (instance.attempt != null) {
      return;
    }
    Claim claim = claimOf(instance);
    Variant variant = claim.variant();
    if (outgrown(instance.job, variant.request())) {
      tasks.setClaim(instance, null);
      return;
    }
    Spot spot = null;
    if (withinMaximums(instance.job, variant.request())) {
      boolean free = claim.node().free.fitsOn(variant.request(), claim.devices());
      spot = free ? claim.spot() : search.find(variant, false);
    }
    if (spot != null) {
      tasks.start(instance, spot);
    } else if (claim.expiresMs() <= pool.nowMs) {
      tasks.setClaim(instance, null);
    }
  }

  /**
   * Whether a limit has been lowered since the claim, so that no exit that is awaited will help.
   */
  private static boolean outgrown(Job job, Tally request) {
    // A service's replacement goes on running a job that was running already.
    for (Queue queue = job.queue(); queue != null && !job.service(); queue = queue.parent) {
      Integer max = queue.spec.getMaxRunningJobs();
      if (max != null && job.instances.live() == 0 && queue.runningJobs > max) {
        return true;
      }
    }
    return Caps.block(job, request, account -> account.settled().add(request, -1)) != null;
  }

  /** The claim itself is part of what is committed, so only what is really in use counts. */
  private static boolean withinMaximums(Job job, Tally request) {
    return Caps.block(job, request, account -> account.used) == null;
  }

  private void redeemTogether(Job job) {
    List<Instance> members = job.instances.claimed.stream().mapToObj(job.instances::get).toList();
    if (!job.instances.claimed.equals(job.gang.members()) || outgrown(job, job.gang.total())) {
      tasks.dropClaims(job, instance -> true);
    } else if (withinMaximums(job, job.gang.total()) && allFree(members)) {
      members.forEach(member -> tasks.start(member, claimOf(member).spot()));
    } else if (members.stream().allMatch(member -> claimOf(member).expiresMs() <= pool.nowMs)) {
      tasks.dropClaims(job, instance -> true);
    }
  }

  private static boolean allFree(List<Instance> members) {
    Map<Node, Room> rooms = new HashMap<>();
    for (Instance member : members) {
      Claim claim = claimOf(member);
      Room room = rooms.computeIfAbsent(claim.node(), node -> node.free.copy());
      if (!room.fitsOn(claim.variant().request(), claim.devices())) {
        return false;
      }
      room.take(claim.variant().request(), claim.devices());
    }
    return true;
  }
}
