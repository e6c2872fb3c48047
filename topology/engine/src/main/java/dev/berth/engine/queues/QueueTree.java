package dev.berth.engine.queues;

import static java.util.Objects.requireNonNull;

import dev.berth.avro.PoolConfigured;
import dev.berth.avro.PoolSpec;
import dev.berth.avro.QueueSpec;
import dev.berth.avro.Quota;
import dev.berth.avro.RejectionCode;
import dev.berth.avro.state.StoredEntry;
import dev.berth.avro.state.StoredQueue;
import dev.berth.engine.journal.Accepted;
import dev.berth.engine.journal.Journal;
import dev.berth.engine.journal.Words;
import dev.berth.engine.model.EntryKeys;
import dev.berth.engine.model.Job;
import dev.berth.engine.model.Member;
import dev.berth.engine.model.Pool;
import dev.berth.engine.model.Queue;
import dev.berth.engine.resources.Bound;
import dev.berth.schemas.spec.Limits;
import dev.berth.schemas.spec.PoolCheck;
import dev.berth.schemas.spec.Refusal;
import dev.berth.schemas.wire.Keys;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The pool's queues: their configuration, and the jobs that they admit. */
public final class QueueTree {
  private static final int MAX_LIVE_JOBS = 2_000_000;
  private static final QueueSpec DEFAULT = QueueSpec.newBuilder().setPath("default").build();

  private final Pool pool;
  private final Journal journal;

  public QueueTree(Pool pool, Journal journal) {
    this.pool = pool;
    this.journal = journal;
  }

  /** Takes a configuration whole or refuses it whole. Nothing that runs is stopped. */
  public Accepted configure(PoolSpec spec, String caller) {
    PoolCheck.check(spec);
    List<QueueSpec> wanted = spec.getQueues().isEmpty() ? List.of(DEFAULT) : spec.getQueues();
    for (QueueSpec queue : wanted) {
      Queue parent = pool.queues.get(parentPath(queue.getPath()));
      if (parent != null && ownJobs(parent) > 0) {
        throw Refusal.invalid(
            "queue %s has %s, so it cannot become the parent of %s; let them end first"
                .formatted(parent.path, Words.count(ownJobs(parent), "live job"), queue.getPath()));
      }
    }
    pool.configured = true;
    pool.spec = PoolSpec.newBuilder(spec).setQueues(List.of()).build();
    pool.cluster.setPolicy(spec.getPlacement());
    replaceQueues(wanted);
    for (Job job : pool.waitingJobs) {
      pool.wakeBy(job, pool.nowMs);
    }
    pool.reconsider();
    journal.event(null, null, event -> event.setConfigured(new PoolConfigured(caller, spec)));
    return new Accepted(
        "pool %s has %s".formatted(pool.name, Words.count(wanted.size(), "queue")), null);
  }

  /** Gives a pool that has never been configured its one queue. */
  public void addDefault() {
    replaceQueues(List.of(DEFAULT));
    pool.changes.poolUnsaved = true;
  }

  private void replaceQueues(List<QueueSpec> wanted) {
    pool.queues.values().forEach(queue -> queue.removed = true);
    wanted.forEach(spec -> put(spec, false));
    for (Queue queue : List.copyOf(pool.queues.values())) {
      StoredEntry entry = new StoredEntry();
      entry.setQueue(new StoredQueue(queue.spec, queue.removed));
      pool.changes.unsavedEntries.put(EntryKeys.queue(queue.path), entry);
      hideIfGone(queue);
    }
    forgetRemoved();
    markLeaves();
  }

  /** Adds or changes a queue whose parent is there. */
  public void put(QueueSpec spec, boolean removed) {
    Queue parent = pool.queues.getOrDefault(parentPath(spec.getPath()), pool.root);
    Queue queue = pool.queues.computeIfAbsent(spec.getPath(), path -> new Queue(spec, parent));
    queue.spec = spec;
    queue.removed = removed;
    pool.limitsStale = true;
  }

  public void markLeaves() {
    int place = 0;
    for (Queue queue : pool.queues.values()) {
      queue.byName = place++;
      queue.leaf = true;
      requireNonNull(queue.parent).leaf &= queue.removed && !queue.parent.removed;
    }
  }

  private static String parentPath(String path) {
    return path.substring(0, Math.max(0, path.lastIndexOf('.')));
  }

  private int ownJobs(Queue queue) {
    if (!queue.leaf) {
      return 0;
    }
    Collection<Queue> under = pool.queues.subMap(queue.path + ".", queue.path + "/").values();
    return queue.jobs - under.stream().filter(q -> q.parent == queue).mapToInt(q -> q.jobs).sum();
  }

  private void hideIfGone(Queue queue) {
    if (queue.gone()) {
      journal.unpublish(Keys.queueStatus(pool.name, queue.path));
    }
  }

  /**
   * Removed queues are remembered, to be called closed and not unknown, until there are too many.
   */
  private void forgetRemoved() {
    List<Queue> gone = pool.queues.values().stream().filter(Queue::gone).toList();
    for (Queue queue : gone) {
      // The queue that a new pool starts with was never the operator's to remove.
      boolean implicit = pool.lastJobId == 0 && queue.spec.equals(DEFAULT);
      if (implicit || gone.size() > Limits.QUEUES) {
        pool.queues.remove(queue.path);
        pool.changes.unsavedEntries.put(EntryKeys.queue(queue.path), null);
      }
    }
  }

  /** Works percentages out anew. Returns the queues under which some work must be judged again. */
  public List<Queue> resolveLimits() {
    Bound capacity = Bound.of(pool.cluster.capacity);
    List<Queue> rejudged = new ArrayList<>();
    for (Queue queue : pool.queues.values()) {
      Queue parent = requireNonNull(queue.parent);
      boolean heldAll = holdsAllWaiting(queue);
      QueueSpec spec = queue.spec;
      queue.guarantee =
          resolve(spec.getGuarantee(), parent.guarantee.isNone() ? capacity : parent.guarantee);
      queue.max = resolve(spec.getMax(), parent.max.orElse(capacity));
      queue.userMax = resolve(spec.getUserMax(), queue.max.orElse(capacity));
      queue.limited =
          parent.limited
              || !queue.max.isNone()
              || !queue.userMax.isNone()
              || spec.getMaxRunningJobs() != null
              || spec.getMinUserPercent() < 100;
      if (!heldAll || !holdsAllWaiting(queue)) {
        rejudged.add(queue);
      }
      pool.changes.publish(queue);
    }
    pool.anyGuarantee = pool.queues.values().stream().anyMatch(q -> !q.guarantee.isNone());
    return rejudged;
  }

  private static boolean holdsAllWaiting(Queue queue) {
    return queue.max.holds(queue.largestWaiting) && queue.userMax.holds(queue.largestWaiting);
  }

  private Bound resolve(@Nullable Quota quota, Bound whole) {
    if (quota == null) {
      return Bound.NONE;
    }
    return quota.getPercent() == null
        ? Bound.of(quota.getAmounts(), pool.names)
        : whole.percent(quota.getPercent());
  }

  /** The leaf that takes one more job of this user, or a refusal. */
  public Queue admit(String path, String user) {
    Queue leaf = pool.queues.get(path);
    if (leaf == null || !(leaf.leaf || leaf.removed)) {
      throw noLeaf(path, leaf);
    }
    if (leaf.closed()) {
      throw new Refusal(
          RejectionCode.QUEUE_CLOSED, "queue " + path + " is closed; " + openLeaves());
    }
    for (Queue queue = leaf; queue.parent != null; queue = queue.parent) {
      List<String> users = queue.spec.getUsers();
      if (users != null && !users.contains(user)) {
        throw new Refusal(
            RejectionCode.FORBIDDEN,
            "%s is not among the users of queue %s; ask its operator, or pick another queue"
                .formatted(user, queue.path));
      }
      Integer maxJobs = queue.spec.getMaxJobs();
      if (maxJobs != null && queue.jobs >= maxJobs) {
        throw Refusal.limit(
            "queue %s has its maxJobs of %d live jobs; submit again when some have ended"
                .formatted(queue.path, maxJobs));
      }
    }
    if (pool.root.jobs >= MAX_LIVE_JOBS) {
      throw Refusal.limit(
          "a pool holds at most 2,000,000 live jobs; submit again when some have ended");
    }
    return leaf;
  }

  private Refusal noLeaf(String path, @Nullable Queue parent) {
    String problem =
        parent == null
            ? "pool %s has no queue %s".formatted(pool.name, path)
            : "jobs go to leaves, and queue %s has queues under it".formatted(path);
    return new Refusal(
        parent == null ? RejectionCode.UNKNOWN_QUEUE : RejectionCode.INVALID,
        problem + "; " + openLeaves());
  }

  private String openLeaves() {
    List<String> open =
        pool.queues.values().stream().filter(q -> q.leaf && !q.closed()).map(q -> q.path).toList();
    return open.isEmpty() ? "none is open" : "open queues: " + Words.some(open, 8);
  }

  /** Counts a live job of the user into the leaf and the queues above it. */
  public Member enter(Queue leaf, String user) {
    Queue above = requireNonNull(leaf.parent);
    Member parent = above.parent == null ? null : enter(above, user);
    Member member = leaf.members.computeIfAbsent(user, name -> new Member(leaf, name, parent));
    member.jobs++;
    leaf.jobs++;
    pool.root.jobs += parent == null ? 1 : 0;
    pool.changes.publish(leaf);
    return member;
  }

  public void leave(Member leaving) {
    pool.root.jobs--;
    pool.changes.publish(leaving.queue);
    for (Member member = leaving; member != null; member = member.parent) {
      if (--member.jobs == 0) {
        member.queue.members.remove(member.user);
      }
      member.queue.jobs--;
      hideIfGone(member.queue);
    }
  }
}
