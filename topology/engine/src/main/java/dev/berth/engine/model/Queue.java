package dev.berth.engine.model;

import dev.berth.avro.QueueSpec;
import dev.berth.engine.resources.Bound;
import dev.berth.engine.resources.Tally;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A node of the queue tree. Its accounts include all that is under it. */
public final class Queue extends Account {
  // Durable.
  public final String path;
  public QueueSpec spec;

  /** It has left the configuration, and shows only until its jobs have ended. */
  public boolean removed;

  // Derived.
  /** Null for the root, which is the pool itself. */
  public final @Nullable Queue parent;

  public final Map<String, Member> members = new HashMap<>();
  public final Map<String, Member> activeMembers = new TreeMap<>();
  public boolean leaf = true;

  /** Its place among all the pool's queues, by path. */
  public int byName;

  /** Whether it or a queue above it has a limit that can hold work back. */
  public boolean limited;

  boolean unpublished;
  public Bound guarantee = Bound.NONE;
  public Bound max = Bound.NONE;
  public Bound userMax = Bound.NONE;
  public int runningJobs;

  /** The priorities of the preemptible jobs that run in a leaf, or under the root, with counts. */
  public final TreeMap<Integer, Integer> preemptiblePriorities = new TreeMap<>();

  /** At least as large as everything that waits under this queue. */
  public Tally largestWaiting = new Tally();

  public Queue(QueueSpec spec, @Nullable Queue parent) {
    this.path = spec.getPath();
    this.spec = spec;
    this.parent = parent;
  }

  /** Whether the other queue is this one or is under it. */
  public boolean contains(Queue other) {
    for (Queue queue = other; queue != null; queue = queue.parent) {
      if (queue == this) {
        return true;
      }
    }
    return false;
  }

  /** Whether it was removed and its last job has ended. */
  public boolean gone() {
    return removed && jobs == 0;
  }

  public boolean closed() {
    return removed || spec.getClosed() || (parent != null && parent.closed());
  }
}
