package dev.berth.engine.model;

import static java.util.Objects.requireNonNull;

import dev.berth.avro.PlacementPolicy;
import dev.berth.avro.state.Fit;
import dev.berth.engine.resources.ResourceNames;
import dev.berth.engine.resources.Room;
import dev.berth.engine.resources.Tally;
import dev.berth.schemas.spec.Constraint;
import java.util.ArrayList;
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
  /** A list of candidates up to this long is quicker to check than the index. */
  private static final int FEW = 64;

  private static final int REMEMBERED_FREEINGS = 16;

  private final ResourceNames names;
  private final Effort effort;
  public final Map<String, Node> nodes = new TreeMap<>();
  private final Map<String, Map<String, Set<Node>>> byLabel = new HashMap<>();
  private NodeIndex plain = new NodeIndex(false);
  private NodeIndex withGpus = new NodeIndex(false);
  private final @Nullable Node[] lastFreed = new Node[REMEMBERED_FREEINGS];

  /** Of the nodes that are not lost. */
  public final Tally capacity = new Tally();

  /** Counts the times that some node has gained room. */
  public long freeings;

  /** Rises when a node joins, leaves or changes. */
  public long version;

  /** Rises when the room that services leave may have grown. */
  public long lastingVersion;

  Cluster(ResourceNames names, Effort effort) {
    this.effort = effort;
    this.names = names;
  }

  public void setPolicy(PlacementPolicy policy) {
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
  public void alter(Node node, Runnable change) {
    if (nodes.containsKey(node.name)) {
      remove(node);
    }
    change.run();
    nodes.put(node.name, node);
    node.labels = new HashMap<>(node.info.getLabels());
    node.labels.put("node", node.name);
    node.labels.forEach(
        (label, value) ->
            byLabel
                .computeIfAbsent(label, l -> new HashMap<>())
                .computeIfAbsent(value, v -> new LinkedHashSet<>())
                .add(node));
    node.empty = Room.of(names.read(node.info.getCapacity()));
    node.free = node.empty.copy();
    node.lasting = node.empty.copy();
    node.orphans.values().forEach(orphan -> node.free.take(orphan.request(), orphan.devices()));
    for (Attempt attempt : node.attempts.values()) {
      node.free.take(attempt.request(), attempt.devices);
      if (attempt.lasting()) {
        node.lasting.take(attempt.request(), attempt.devices);
      }
    }
    capacity.add(node.empty.amounts(), node.lost ? 0 : 1);
    if (node.open()) {
      node.entry = new NodeIndex.Entry(node);
      indexOf(node).add(node.entry);
    }
    node.changedAt = ++version;
    lastingVersion++;
    freed(node);
  }

  public void remove(Node node) {
    nodes.remove(node.name);
    node.labels.forEach(
        (label, value) -> {
          Map<String, Set<Node>> byValue = requireNonNull(byLabel.get(label));
          Set<Node> peers = requireNonNull(byValue.get(value));
          if (peers.remove(node) && peers.isEmpty()) {
            byValue.remove(value);
          }
        });
    capacity.add(node.empty.amounts(), node.lost ? 0 : -1);
    if (node.entry != null) {
      indexOf(node).remove(node.entry);
      node.entry = null;
    }
    version++;
  }

  public void take(Node node, Tally request, List<Integer> devices) {
    node.free.take(request, devices);
    reindex(node);
    node.roomChanged();
  }

  public void give(Node node, Tally request, List<Integer> devices) {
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
  public void freed(Node node) {
    node.roomChanged();
    lastFreed[(int) (freeings++ % REMEMBERED_FREEINGS)] = node;
  }

  /** The only nodes that have gained room since that count of freeings, or null if not known. */
  public @Nullable List<Node> freedSince(long count) {
    if (count < 0 || freeings - count > REMEMBERED_FREEINGS) {
      return null;
    }
    List<Node> freed = new ArrayList<>((int) (freeings - count));
    for (long at = count; at < freeings; at++) {
      Node node = requireNonNull(lastFreed[(int) (at % REMEMBERED_FREEINGS)]);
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
    List<Node> few = freedSince(fullAt);
    if (few == null) {
      few = pinned(shape);
    }
    if (few == null) {
      Node node = plain.first(shape.request, test);
      return node != null ? node : withGpus.first(shape.request, test);
    }
    few.removeIf(node -> node.entry == null);
    few.sort(this::prefer);
    for (Node node : few) {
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
    Tally nothing = new Tally();
    Node node = plain.emptiest(nothing, accept);
    return node != null ? node : withGpus.emptiest(nothing, accept);
  }

  /** The few nodes to which a constraint confines the shape, or null. */
  private @Nullable List<Node> pinned(Shape shape) {
    for (Constraint constraint : shape.constraints) {
      List<String> values = constraint.requiredValues();
      if (!values.isEmpty() && values.size() <= FEW) {
        Map<String, Set<Node>> byValue = byLabel.getOrDefault(constraint.label(), Map.of());
        List<Set<Node>> sets =
            values.stream().distinct().map(value -> byValue.getOrDefault(value, Set.of())).toList();
        if (sets.stream().mapToInt(Set::size).sum() <= FEW) {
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
        if (node.changedAt > since && !node.lost && shape.fitsEmpty(node)) {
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
