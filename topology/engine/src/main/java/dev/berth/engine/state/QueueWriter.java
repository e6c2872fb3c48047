package dev.berth.engine.state;

import static java.util.Objects.requireNonNull;

import dev.berth.avro.PoolSpec;
import dev.berth.avro.QueueSpec;
import dev.berth.avro.Quota;
import dev.berth.avro.state.StoredQueue;
import dev.berth.engine.resources.MutableResources;
import dev.berth.engine.resources.QuotaAmounts;
import dev.berth.schemas.spec.Limits;
import dev.berth.schemas.spec.Specs;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Transitions of the pool's configuration and its tree of queues. */
public final class QueueWriter {
  private static final QueueSpec DEFAULT = QueueSpec.newBuilder().setPath("default").build();

  private final Pool pool;

  QueueWriter(Pool pool) {
    this.pool = pool;
  }

  /** The queues that a configuration gives: its own, or else the one called {@code default}. */
  public static List<QueueSpec> queuesOf(PoolSpec spec) {
    return spec.getQueues().isEmpty() ? List.of(DEFAULT) : spec.getQueues();
  }

  /**
   * Replaces the configuration. If either has groups' maximums, no quota may be reserved. Returns
   * the queues that are gone with it.
   */
  public List<Queue> configure(PoolSpec spec) {
    pool.stored.setConfigured(true);
    pool.stored.setSpec(PoolSpec.newBuilder(spec).setQueues(List.of()).build());
    pool.cluster.setPolicy(spec.getPlacement());
    pool.reconsider();
    return replaceQueues(queuesOf(spec));
  }

  /** Gives a pool that has never been configured its one queue. */
  void addDefault() {
    replaceQueues(List.of(DEFAULT));
    pool.changes.poolUnsaved = true;
  }

  private List<Queue> replaceQueues(List<QueueSpec> wanted) {
    pool.queues.values().forEach(queue -> queue.stored = new StoredQueue(queue.spec(), true));
    wanted.forEach(spec -> put(new StoredQueue(spec, false)));
    for (Queue queue : pool.queues.values()) {
      pool.changes.store(EntryKeys.queue(queue.path), entry -> entry.setQueue(queue.stored));
    }
    List<Queue> gone = pool.queues.values().stream().filter(Queue::gone).toList();
    // Removed queues are remembered, to be called closed and not unknown, until there are too many.
    for (Queue queue : gone) {
      // The queue that a new pool starts with was never the operator's to remove.
      boolean implicit = pool.lastJobId() == 0 && queue.spec().equals(DEFAULT);
      if (implicit || gone.size() > Limits.QUEUES) {
        pool.queues.remove(queue.path);
        pool.changes.delete(EntryKeys.queue(queue.path));
      }
    }
    derive();
    return gone;
  }

  /** Adds or changes a queue whose parent is there. */
  void put(StoredQueue stored) {
    String path = stored.getSpec().getPath();
    Queue parent = pool.queues.getOrDefault(Specs.parentPath(path), pool.root);
    pool.queues.computeIfAbsent(path, unused -> new Queue(stored, parent)).stored = stored;
    pool.limitsResolvedAt = -1;
  }

  /** Works out what follows from the configuration alone. */
  void derive() {
    pool.groupsByUser.clear();
    new TreeMap<>(pool.spec().getGroups())
        .forEach(
            (group, users) ->
                Set.copyOf(users)
                    .forEach(
                        user ->
                            pool.groupsByUser
                                .computeIfAbsent(user, unused -> new ArrayList<>())
                                .add(group)));
    int place = 0;
    for (Queue queue : pool.queues.values()) {
      Queue parent = requireNonNull(queue.parent);
      queue.byName = place++;
      queue.leaf = true;
      parent.leaf &= queue.removed() && !parent.removed();
      queue.confinement = parent.confinement.narrowedBy(queue);
      regroup(queue);
    }
    pool.cluster.dedications = new Dedications(pool.queues.values());
    pool.anyPreemptForUsers =
        pool.queues.values().stream().anyMatch(queue -> queue.spec().getPreemptForUsers());
  }

  /** A group's account is the sum of its users', so no attempt has to be looked at. */
  private void regroup(Queue queue) {
    queue.groups =
        queue.spec().getGroupMax().keySet().stream()
            .collect(
                Collectors.toUnmodifiableMap(name -> name, name -> new GroupInQueue(queue, name)));
    for (UserInQueue user : queue.users.values()) {
      user.listAccounts(pool.groupsOf(user.name));
      queue.groupsNamed(pool.groupsOf(user.name)).forEach(group -> group.include(user));
    }
  }

  /** Works percentages out anew. Returns the queues under which some work must be judged again. */
  public Set<Queue> resolveLimits() {
    QuotaAmounts capacity = QuotaAmounts.of(pool.cluster.capacity());
    QuotaAmounts afterDrains = QuotaAmounts.of(pool.cluster.capacityAfterDrains);
    Set<Queue> outgrown = new HashSet<>();
    for (Queue queue : pool.queues.values()) {
      Queue parent = requireNonNull(queue.parent);
      boolean heldAll = queue.holds(queue.largestWaiting);
      QueueSpec spec = queue.spec();
      queue.guarantee =
          resolve(spec.getGuarantee(), parent.guarantee.isNone() ? capacity : parent.guarantee);
      queue.max = resolve(spec.getMax(), parent.max.orElse(capacity));
      queue.maxAfterDrains = resolve(spec.getMax(), parent.maxAfterDrains.orElse(afterDrains));
      queue.userMax = resolve(spec.getUserMax(), queue.max.orElse(capacity));
      queue
          .groups
          .values()
          .forEach(group -> group.max = resolve(group.quota(), queue.max.orElse(capacity)));
      queue.limited =
          parent.limited
              || !queue.groups.isEmpty()
              || !queue.max.isNone()
              || !queue.userMax.isNone()
              || spec.getMaxRunningJobs() != null
              || spec.getMinUserPercent() < 100;
      if (!heldAll || !queue.holds(queue.largestWaiting)) {
        outgrown.add(queue);
        queue.largestWaiting = new MutableResources();
      }
      pool.changes.publish(queue);
    }
    pool.anyGuarantee = pool.queues.values().stream().anyMatch(q -> !q.guarantee.isNone());
    pool.limitsResolvedAt = pool.cluster.version();
    pool.order.reorderAll();
    return outgrown;
  }

  private QuotaAmounts resolve(@Nullable Quota quota, QuotaAmounts whole) {
    if (quota == null) {
      return QuotaAmounts.NONE;
    }
    return quota.getPercent() == null
        ? QuotaAmounts.of(quota.getAmounts(), pool.names)
        : whole.percent(quota.getPercent());
  }

  /** Counts a live job of the user into the leaf and the queues above it. */
  UserInQueue enter(Queue queue, String name) {
    Queue above = requireNonNull(queue.parent);
    UserInQueue parent = above.parent == null ? null : enter(above, name);
    UserInQueue user = queue.users.get(name);
    if (user == null) {
      user = new UserInQueue(queue, name, parent);
      user.listAccounts(pool.groupsOf(name));
      queue.users.put(name, user);
    }
    user.groups.forEach(group -> group.jobs += group.queue() == queue ? 1 : 0);
    user.jobs++;
    queue.jobs++;
    pool.root.jobs += parent == null ? 1 : 0;
    pool.changes.publish(queue);
    return user;
  }

  void leave(UserInQueue leaving) {
    leaving.accounts.forEach(account -> account.jobs--);
    pool.changes.publish(leaving.queue);
    for (UserInQueue user = leaving; user != null && user.jobs == 0; user = user.parent) {
      user.queue.users.remove(user.name);
    }
  }
}
