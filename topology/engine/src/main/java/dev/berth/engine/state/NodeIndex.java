package dev.berth.engine.state;

import static java.util.Objects.requireNonNull;

import dev.berth.engine.resources.Resources;
import dev.berth.engine.resources.Room;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Open nodes in the order in which a placement policy prefers them: by free CPU, then free memory,
 * then name. It is a treap whose subtrees know their most free memory and GPU, so a walk finds the
 * first node with enough of all three in logarithmic time. Its balance affects no result.
 */
final class NodeIndex {
  static final class Entry {
    private final Node node;
    private final int weight;
    private long cpu;
    private long memory;
    private long gpu;
    private long mostMemory;
    private long mostGpu;

    /** The node's memory for each unit of CPU. */
    final double ratio;

    // By each kind of Stranding.
    private double cpuSlack;
    private double memorySlack;
    private double mostCpuSlack;
    private double mostMemorySlack;
    private @Nullable Entry left;
    private @Nullable Entry right;

    // Its neighbours in the order.
    private @Nullable Entry previous;
    private @Nullable Entry next;

    Entry(Node node) {
      this.node = node;
      Resources capacity = node.empty.amounts();
      this.ratio =
          (double) capacity.get(Resources.MEMORY) / Math.max(1, capacity.get(Resources.CPU));
      int mixed = node.name.hashCode() * 0x9E3779B1;
      this.weight = (mixed ^ (mixed >>> 15)) * 0x85EBCA6B;
    }

    /** Whether the request would strand the resource here, or more of it. */
    boolean strands(Stranding risk, Resources request) {
      return risk.slack(request, ratio)
          > Math.max(0, risk == Stranding.CPU ? cpuSlack : memorySlack);
    }

    private Entry summarise() {
      mostCpuSlack = cpuSlack;
      mostMemorySlack = memorySlack;
      mostMemory = memory;
      mostGpu = gpu;
      include(left);
      include(right);
      return this;
    }

    private void include(@Nullable Entry child) {
      if (child != null) {
        mostMemory = Math.max(mostMemory, child.mostMemory);
        mostGpu = Math.max(mostGpu, child.mostGpu);
        mostCpuSlack = child.mostCpuSlack > mostCpuSlack ? child.mostCpuSlack : mostCpuSlack;
        mostMemorySlack =
            child.mostMemorySlack > mostMemorySlack ? child.mostMemorySlack : mostMemorySlack;
      }
    }
  }

  private final boolean spread;
  private @Nullable Entry root;
  long freeCpu;

  /** Of any node that it has had, which is good enough for leaving subtrees out. */
  private double highestRatio;

  private double lowestRatio = Double.MAX_VALUE;

  NodeIndex(boolean spread) {
    this.spread = spread;
  }

  void add(Entry entry) {
    lowestRatio = Math.min(lowestRatio, entry.ratio);
    highestRatio = Math.max(highestRatio, entry.ratio);
    read(entry);
    entry.left = null;
    entry.right = null;
    entry.previous = null;
    entry.next = null;
    freeCpu += entry.cpu;
    root = insert(root, entry.summarise());
    link(entry.previous, entry);
    link(entry, entry.next);
  }

  private static void read(Entry entry) {
    Room free = entry.node.free;
    entry.cpu = free(entry, Resources.CPU);
    entry.memory = free(entry, Resources.MEMORY);
    entry.gpu = free.largestGpu();
    entry.cpuSlack = Stranding.CPU.slack(free.amounts(), entry.ratio);
    entry.memorySlack = Stranding.MEMORY.slack(free.amounts(), entry.ratio);
  }

  private static long free(Entry entry, int resource) {
    return Math.max(0, entry.node.free.amounts().get(resource));
  }

  /**
   * Follows a change in the node's free room. A node that is being filled mostly keeps its place.
   */
  void update(Entry entry) {
    long cpu = free(entry, Resources.CPU);
    boolean keepsPlace =
        (entry.previous == null || entry.previous.cpu < cpu)
            && (entry.next == null || cpu < entry.next.cpu);
    if (keepsPlace) {
      freeCpu += cpu - entry.cpu;
      read(entry);
      summariseDownTo(requireNonNull(root), entry);
    } else {
      remove(entry);
      add(entry);
    }
  }

  /** Returns whether the tree's summary has changed. */
  private boolean summariseDownTo(Entry tree, Entry entry) {
    if (tree != entry
        && !summariseDownTo(
            requireNonNull(compare(entry, tree) < 0 ? tree.left : tree.right), entry)) {
      return false;
    }
    long memory = tree.mostMemory;
    long gpu = tree.mostGpu;
    double cpuSlack = tree.mostCpuSlack;
    double memorySlack = tree.mostMemorySlack;
    tree.summarise();
    return memory != tree.mostMemory
        || gpu != tree.mostGpu
        || cpuSlack != tree.mostCpuSlack
        || memorySlack != tree.mostMemorySlack;
  }

  void remove(Entry entry) {
    freeCpu -= entry.cpu;
    root = delete(requireNonNull(root), entry);
    link(entry.previous, entry.next);
  }

  private static void link(@Nullable Entry previous, @Nullable Entry next) {
    if (previous != null) {
      previous.next = next;
    }
    if (next != null) {
      next.previous = previous;
    }
  }

  /** Negative if the policy prefers the first. */
  int prefer(Entry a, Entry b) {
    return spread ? compare(b, a) : compare(a, b);
  }

  /** Spread walks from the far end, so its names run backwards to come out in order. */
  private int compare(Entry a, Entry b) {
    if (a.cpu != b.cpu) {
      return Long.compare(a.cpu, b.cpu);
    }
    if (a.memory != b.memory) {
      return Long.compare(a.memory, b.memory);
    }
    return spread ? b.node.name.compareTo(a.node.name) : a.node.name.compareTo(b.node.name);
  }

  private Entry insert(@Nullable Entry tree, Entry entry) {
    if (tree == null) {
      return entry;
    }
    if (compare(entry, tree) < 0) {
      entry.next = tree;
      Entry child = insert(tree.left, entry);
      if (child.weight > tree.weight) {
        tree.left = child.right;
        child.right = tree.summarise();
        return child.summarise();
      }
      tree.left = child;
    } else {
      entry.previous = tree;
      Entry child = insert(tree.right, entry);
      if (child.weight > tree.weight) {
        tree.right = child.left;
        child.left = tree.summarise();
        return child.summarise();
      }
      tree.right = child;
    }
    tree.include(entry);
    return tree;
  }

  private @Nullable Entry delete(Entry tree, Entry entry) {
    if (tree == entry) {
      return join(tree.left, tree.right);
    }
    if (compare(entry, tree) < 0) {
      tree.left = delete(requireNonNull(tree.left), entry);
    } else {
      tree.right = delete(requireNonNull(tree.right), entry);
    }
    return tree.summarise();
  }

  private static @Nullable Entry join(@Nullable Entry low, @Nullable Entry high) {
    if (low == null || high == null) {
      return low == null ? high : low;
    }
    if (low.weight > high.weight) {
      low.right = join(low.right, high);
      return low.summarise();
    }
    high.left = join(low, high.left);
    return high.summarise();
  }

  /** The first node that is accepted, of those with enough free CPU, memory and GPU. */
  @Nullable Node first(Resources request, Predicate<Node> accept) {
    return walk(root, request, null, 0, spread, accept);
  }

  /** The same, leaving out some of the nodes that have less slack than the request takes. */
  @Nullable Node firstWithSlack(Stranding risk, Resources request, Predicate<Node> accept) {
    double slack = risk.slack(request, risk == Stranding.CPU ? highestRatio : lowestRatio);
    return walk(root, request, risk, slack, spread, accept);
  }

  /** The first that is accepted, from the node with the most free CPU whatever the policy. */
  @Nullable Node emptiest(Predicate<Node> accept) {
    return walk(root, Resources.NONE, null, 0, true, accept);
  }

  private static @Nullable Node walk(
      @Nullable Entry tree,
      Resources request,
      @Nullable Stranding risk,
      double slack,
      boolean descending,
      Predicate<Node> accept) {
    long memory = request.get(Resources.MEMORY);
    long gpu = request.get(Resources.GPU);
    while (tree != null
        && tree.mostMemory >= memory
        && tree.mostGpu >= gpu
        && (risk == null
            || (risk == Stranding.CPU ? tree.mostCpuSlack : tree.mostMemorySlack) >= slack)) {
      if (tree.cpu < request.get(Resources.CPU)) {
        tree = tree.right;
        continue;
      }
      Node found =
          walk(descending ? tree.right : tree.left, request, risk, slack, descending, accept);
      if (found != null) {
        return found;
      }
      if (tree.memory >= memory && tree.gpu >= gpu && accept.test(tree.node)) {
        return tree.node;
      }
      tree = descending ? tree.left : tree.right;
    }
    return null;
  }
}
