package dev.berth.engine.state;

import static java.util.Objects.requireNonNull;

import dev.berth.avro.PlacementPolicy;
import dev.berth.avro.state.Fit;
import dev.berth.engine.resources.MutableResources;
import dev.berth.engine.resources.MutableRoom;
import dev.berth.engine.resources.ResourceNames;
import dev.berth.engine.resources.Resources;
import dev.berth.engine.work.Bound;
import dev.berth.engine.work.Bounds;
import dev.berth.engine.work.Effort;
import dev.berth.schemas.spec.Constraint;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A pool's nodes and the indexes over them. Nodes without GPUs come first in every walk, so that
 * work which needs none leaves GPU nodes alone.
 */
public final class Cluster {
  private final ResourceNames names;
  private final int few;
  private final Effort effort;
  private final Map<String, Node> nodes = new TreeMap<>();
  private final Map<String, Map<String, Set<Node>>> byLabel = new HashMap<>();
  private NodeIndex plain = new NodeIndex(false);
  private NodeIndex withGpus = new NodeIndex(false);
  private final @Nullable Node[] lastFreed;
  private final MutableResources capacity = new MutableResources();
  private long freeings;
  private long version;

  /** Rises when the room that services leave may have grown. */
  long lastingVersion;

  Cluster(ResourceNames names, Effort effort, Bounds bounds) {
    this.effort = effort;
    this.names = names;
    few = bounds.of(Bound.PINNED_NODES);
    lastFreed = new Node[bounds.of(Bound.FREED_NODES)];
  }

  /** By name. */
  public Collection<Node> nodes() {
    return Collections.unmodifiableCollection(nodes.values());
  }

  public @Nullable Node node(String name) {
    return nodes.get(name);
  }

  /** Of the nodes that are not lost. */
  public Resources capacity() {
    return capacity;
  }

  /** Counts the times that some node has gained room. */
  public long freeings() {
    return freeings;
  }

  /** Rises when a node joins, leaves or changes. */
  public long version() {
    return version;
  }

  void setPolicy(PlacementPolicy policy) {
    plain = new NodeIndex(policy == PlacementPolicy.SPREAD);
    withGpus = new NodeIndex(policy == PlacementPolicy.SPREAD);
    for (Node node : nodes.values()) {
      if (node.entry != null) {
        indexOf(node).add(node.entry);
      }
    }
  }

  /** Over all open nodes. */
  public long freeCpu() {
    return plain.freeCpu + withGpus.freeCpu;
  }

  private NodeIndex indexOf(Node node) {
    return node.hasGpus() ? withGpus : plain;
  }

  /** Changes a node's durable fields, and brings all that follows from them up to date. */
  void alter(Node node, Runnable change) {
    if (nodes.containsKey(node.name)) {
      remove(node);
    }
    change.run();
    nodes.put(node.name, node);
    Map<String, String> labels = new HashMap<>(node.info().getLabels());
    labels.put("node", node.name);
    node.labels = Collections.unmodifiableMap(labels);
    node.labels.forEach(
        (label, value) ->
            byLabel
                .computeIfAbsent(label, l -> new HashMap<>())
                .computeIfAbsent(value, v -> new LinkedHashSet<>())
                .add(node));
    node.empty = MutableRoom.of(names.read(node.info().getCapacity()));
    node.free = node.empty.copy();
    node.lasting = node.empty.copy();
    node.orphans.values().forEach(orphan -> node.free.take(orphan.request(), orphan.devices()));
    for (Attempt attempt : node.attempts.values()) {
      node.free.take(attempt.request(), attempt.devices);
      if (attempt.lasting()) {
        node.lasting.take(attempt.request(), attempt.devices);
      }
    }
    capacity.add(node.empty.amounts(), node.lost() ? 0 : 1);
    if (node.open()) {
      node.entry = new NodeIndex.Entry(node);
      indexOf(node).add(node.entry);
    }
    node.changedAt = ++version;
    lastingVersion++;
    freed(node);
  }

  void remove(Node node) {
    nodes.remove(node.name);
    node.labels.forEach(
        (label, value) -> {
          Map<String, Set<Node>> byValue = requireNonNull(byLabel.get(label));
          Set<Node> peers = requireNonNull(byValue.get(value));
          if (peers.remove(node) && peers.isEmpty()) {
            byValue.remove(value);
          }
        });
    capacity.add(node.empty.amounts(), node.lost() ? 0 : -1);
    if (node.entry != null) {
      indexOf(node).remove(node.entry);
      node.entry = null;
    }
    version++;
  }

  void take(Node node, Resources request, List<Integer> devices) {
    node.free.take(request, devices);
    reindex(node);
    node.roomChanged();
  }

  void give(Node node, Resources request, List<Integer> devices) {
    node.free.give(request, devices);
    reindex(node);
    freed(node);
  }

  private void reindex(Node node) {
    if (node.entry != null) {
      indexOf(node).remove(node.entry);
      indexOf(node).add(node.entry);
    }
  }

  /** Notes that something may fit on the node that did not before. */
  void freed(Node node) {
    node.roomChanged();
    lastFreed[(int) (freeings++ % lastFreed.length)] = node;
  }

  /** The only nodes that have gained room since that count of freeings, or null if not known. */
  public @Nullable List<Node> freedSince(long count) {
    if (count < 0 || freeings - count > lastFreed.length) {
      return null;
    }
    List<Node> freed = new ArrayList<>((int) (freeings - count));
    for (long at = count; at < freeings; at++) {
      Node node = requireNonNull(lastFreed[(int) (at % lastFreed.length)]);
      if (!freed.contains(node)) {
        freed.add(node);
      }
    }
    return freed;
  }

  /**
   * The first open node in the policy's order that matches the shape, has the free room for it and
   * is accepted. Only nodes freed since {@code fullAt} are considered, if that is not -1.
   */
  public @Nullable Node first(Shape shape, long fullAt, Predicate<Node> accept) {
    Predicate<Node> test =
        node -> {
          effort.spend(1);
          return node.free.fits(shape.request) && shape.matches(node) && accept.test(node);
        };
    List<Node> listed = freedSince(fullAt);
    if (listed == null) {
      listed = pinned(shape);
    }
    if (listed == null) {
      Node node = plain.first(shape.request, test);
      return node != null ? node : withGpus.first(shape.request, test);
    }
    listed.removeIf(node -> node.entry == null);
    listed.sort(this::prefer);
    for (Node node : listed) {
      if (test.test(node)) {
        return node;
      }
    }
    return null;
  }

  /** The policy's order of open nodes. */
  public int prefer(Node a, Node b) {
    return a.hasGpus() != b.hasGpus()
        ? Boolean.compare(a.hasGpus(), b.hasGpus())
        : plain.prefer(requireNonNull(a.entry), requireNonNull(b.entry));
  }

  /** Offers the open nodes, from the one with the most free CPU, until one is accepted. */
  public @Nullable Node fromEmptiest(Predicate<Node> accept) {
    Node node = plain.emptiest(accept);
    return node != null ? node : withGpus.emptiest(accept);
  }

  /** Whether services leave the shape no room on any open node. */
  public boolean crowdedOut(Shape shape) {
    if (shape.crowdedOutAt != lastingVersion
        && fromEmptiest(node -> node.lasting.fits(shape.request) && shape.matches(node)) == null) {
      shape.crowdedOutAt = lastingVersion;
    }
    return shape.crowdedOutAt == lastingVersion;
  }

  /** The few nodes to which a constraint confines the shape, or null. */
  private @Nullable List<Node> pinned(Shape shape) {
    for (Constraint constraint : shape.constraints) {
      List<String> values = constraint.requiredValues();
      if (!values.isEmpty() && values.size() <= few) {
        Map<String, Set<Node>> byValue = byLabel.getOrDefault(constraint.label(), Map.of());
        List<Set<Node>> sets =
            values.stream().distinct().map(value -> byValue.getOrDefault(value, Set.of())).toList();
        if (sets.stream().mapToInt(Set::size).sum() <= few) {
          return sets.stream()
              .flatMap(Set::stream)
              .collect(Collectors.toCollection(ArrayList::new));
        }
      }
    }
    return null;
  }

  /** Whether some live node could hold the shape if it were empty. One witness is remembered. */
  public Fit judge(Shape shape) {
    Node witness = shape.witness;
    boolean stands =
        witness != null
            && nodes.get(witness.name) == witness
            && witness.open()
            && witness.changedAt <= shape.judgedAt;
    if (shape.judgedAt != version && !stands) {
      // Nodes that could not hold it before, and have not changed, still cannot.
      long since = witness == null ? shape.judgedAt : -1;
      List<Node> pinned = pinned(shape);
      witness = null;
      for (Node node : pinned == null ? nodes.values() : pinned) {
        effort.spend(1);
        if (node.changedAt > since && !node.lost() && shape.fitsEmpty(node)) {
          witness = node;
          if (node.open()) {
            break;
          }
        }
      }
      shape.witness = witness;
    }
    shape.judgedAt = version;
    if (witness == null) {
      return Fit.UNSATISFIABLE;
    }
    return witness.open() ? Fit.FITS : Fit.ONLY_DRAINING;
  }
}
