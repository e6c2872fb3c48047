package dev.berth.engine.search;

import static java.util.Objects.requireNonNull;

import dev.berth.avro.state.MixShape;
import dev.berth.engine.resources.MutableRoom;
import dev.berth.engine.resources.Resources;
import dev.berth.engine.resources.Room;
import dev.berth.engine.state.GpuDemand;
import dev.berth.engine.state.Node;
import dev.berth.engine.state.Shape;
import dev.berth.engine.state.Spot;
import dev.berth.engine.state.Variant;
import dev.berth.schemas.spec.Constraint;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Chooses among GPU nodes and devices so that the GPU left idle stays usable: a task goes where the
 * {@link GpuWaste} grows least. Scores are kept until their node or the mix changes.
 */
final class GpuPacking {
  private static final int CACHED_SHAPES_PER_NODE = 256;

  /** How the waste would grow, and on which device if the task shares one. */
  private record Choice(long growth, int device) {}

  private static final Choice NO_CHOICE = new Choice(Long.MAX_VALUE, -1);

  /** What is known about a node under the present mix. */
  private static final class Scores {
    final Map<String, String> labels;
    final GpuWaste waste;
    final Map<Shape, Choice> choices = new HashMap<>();
    long version = -1;
    long present;

    Scores(Map<String, String> labels, GpuWaste waste) {
      this.labels = labels;
      this.waste = waste;
    }
  }

  private final GpuDemand mix;
  private final Map<Node, Scores> scores = new HashMap<>();
  private final Map<BitSet, GpuWaste> wasteByAdmitted = new HashMap<>();
  private final Map<List<Constraint>, BitSet> shapesByConstraints = new HashMap<>();
  private long mixVersion;
  private List<MixShape> shapes = List.of();

  GpuPacking(GpuDemand mix) {
    this.mix = mix;
  }

  /** Whether any GPU work has been submitted. */
  boolean informed() {
    if (mixVersion != mix.version()) {
      mixVersion = mix.version();
      scores.clear();
      wasteByAdmitted.clear();
      shapesByConstraints.clear();
      shapes = mix.shapes().stream().filter(shape -> shape.getWeight() > 0).toList();
      for (int i = 0; i < shapes.size(); i++) {
        List<Constraint> constraints =
            shapes.get(i).getConstraints().stream().map(Constraint::parse).toList();
        shapesByConstraints.computeIfAbsent(constraints, c -> new BitSet()).set(i);
      }
    }
    return !shapes.isEmpty();
  }

  Contest contest(Variant variant) {
    return new Contest(variant);
  }

  /** The nodes that could take one task. Of those that are equally good, the first wins. */
  final class Contest {
    private final Variant variant;
    private @Nullable Node bestNode;
    private @Nullable Room bestRoom;
    private Choice best = NO_CHOICE;
    private @Nullable Room lastRoom;
    private @Nullable GpuWaste lastWaste;

    private Contest(Variant variant) {
      this.variant = variant;
    }

    /** Always false, so that a walk over the nodes goes on. */
    boolean enter(Node node, Room room) {
      Scores known = scoresOf(node);
      if (known.waste == lastWaste && lastRoom != null && room.looksLike(lastRoom)) {
        return false;
      }
      lastRoom = room;
      lastWaste = known.waste;
      Choice choice =
          room == node.free()
              ? cached(node, known, variant.shape())
              : choose(room, known.waste, known.waste.of(room), variant.request());
      if (choice.growth() < best.growth()) {
        best = choice;
        bestNode = node;
        bestRoom = room;
      }
      return false;
    }

    Spot winner() {
      List<Integer> devices =
          best.device() < 0
              ? requireNonNull(bestRoom).pick(variant.request())
              : List.of(best.device());
      return new Spot(variant, requireNonNull(bestNode), devices);
    }
  }

  private Scores scoresOf(Node node) {
    Scores known = scores.get(node);
    if (known == null || !known.labels.equals(node.labels())) {
      BitSet admitted = new BitSet();
      shapesByConstraints.forEach(
          (constraints, indexes) -> {
            if (constraints.stream().allMatch(constraint -> constraint.matches(node.labels()))) {
              admitted.or(indexes);
            }
          });
      known =
          new Scores(
              node.labels(),
              wasteByAdmitted.computeIfAbsent(admitted, a -> new GpuWaste(shapes, a)));
      scores.put(node, known);
    }
    return known;
  }

  private static Choice cached(Node node, Scores known, Shape shape) {
    if (known.version != node.version() || known.choices.size() >= CACHED_SHAPES_PER_NODE) {
      known.version = node.version();
      known.choices.clear();
      known.present = known.waste.of(node.free());
    }
    return known.choices.computeIfAbsent(
        shape, s -> choose(node.free(), known.waste, known.present, s.request));
  }

  private static Choice choose(Room room, GpuWaste waste, long before, Resources request) {
    long gpu = request.get(Resources.GPU);
    if (gpu == 0 || gpu >= Room.DEVICE) {
      return new Choice(after(room, waste, request, room.pick(request)) - before, -1);
    }
    Choice best = NO_CHOICE;
    BitSet tried = new BitSet(Room.DEVICE + 1);
    for (int device = 0; device < room.deviceCount(); device++) {
      int left = room.device(device);
      if (left >= gpu && !tried.get(left)) {
        tried.set(left);
        long growth = after(room, waste, request, List.of(device)) - before;
        if (growth < best.growth()
            || (growth == best.growth() && left < room.device(best.device()))) {
          best = new Choice(growth, device);
        }
      }
    }
    return best;
  }

  private static long after(Room room, GpuWaste waste, Resources request, List<Integer> devices) {
    MutableRoom after = room.copy();
    after.take(request, devices);
    return waste.of(after);
  }
}
