package dev.berth.engine.search;

import static java.util.Objects.requireNonNull;

import dev.berth.avro.state.MixShape;
import dev.berth.engine.model.Mix;
import dev.berth.engine.model.Node;
import dev.berth.engine.model.Shape;
import dev.berth.engine.model.Spot;
import dev.berth.engine.model.Variant;
import dev.berth.engine.resources.Room;
import dev.berth.engine.resources.Tally;
import dev.berth.schemas.spec.Constraint;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Chooses among GPU nodes so that the GPU left idle stays usable. A node's waste is the idle GPU
 * that the shapes submitted so far could not use, weighed by how common each is, and a task goes
 * where the waste grows least. Two measures of it are added: the devices that one task of a shape
 * could not use (Weng et al., "Beware of Fragmentation", 2023), and what would stay idle if the
 * node were filled with that shape.
 */
final class Packing {
  private static final int CACHED_SHAPES_PER_NODE = 256;

  /** How the waste would grow, and on which device if the task shares one. */
  private record Choice(long growth, int device) {}

  /** What is known about a node under the present mix. */
  private static final class Scores {
    final Map<String, String> labels;
    final BitSet matching;
    final Map<Shape, Choice> choices = new HashMap<>();
    long version = -1;
    long waste;

    Scores(Map<String, String> labels, BitSet matching) {
      this.labels = labels;
      this.matching = matching;
    }
  }

  private final Mix mix;
  private final Map<Node, Scores> scores = new HashMap<>();
  private long mixVersion;
  private List<MixShape> shapes = List.of();
  private List<List<Constraint>> constraints = List.of();

  Packing(Mix mix) {
    this.mix = mix;
  }

  /** Whether any GPU work has been submitted. */
  boolean informed() {
    if (mixVersion != mix.version) {
      mixVersion = mix.version;
      scores.clear();
      shapes =
          mix.shapes().stream()
              .filter(shape -> shape.getWeight() > 0)
              .sorted(Comparator.comparingLong(MixShape::getGpu))
              .toList();
      constraints =
          shapes.stream()
              .map(s -> s.getConstraints().stream().map(Constraint::parse).toList())
              .toList();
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
    private Choice best = new Choice(Long.MAX_VALUE, -1);
    private @Nullable Room lastRoom;
    private @Nullable BitSet lastMatching;

    private Contest(Variant variant) {
      this.variant = variant;
    }

    /** Always false, so that a walk over the nodes goes on. */
    boolean enter(Node node, Room room) {
      Scores known = scoresOf(node);
      if (lastRoom != null && room.looksLike(lastRoom) && known.matching.equals(lastMatching)) {
        return false;
      }
      lastRoom = room;
      lastMatching = known.matching;
      Choice choice =
          room == node.free
              ? cached(node, known, variant.shape())
              : choose(room, known.matching, waste(room, known.matching), variant.request());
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

  @SuppressWarnings("ReferenceEquality") // A node gets a new map whenever its labels change.
  private Scores scoresOf(Node node) {
    Scores known = scores.get(node);
    if (known == null || known.labels != node.labels) {
      BitSet matching = new BitSet();
      for (int i = 0; i < shapes.size(); i++) {
        matching.set(i, constraints.get(i).stream().allMatch(c -> c.matches(node.labels)));
      }
      known = new Scores(node.labels, matching);
      scores.put(node, known);
    }
    return known;
  }

  private Choice cached(Node node, Scores known, Shape shape) {
    if (known.version != node.version || known.choices.size() >= CACHED_SHAPES_PER_NODE) {
      known.version = node.version;
      known.choices.clear();
      known.waste = waste(node.free, known.matching);
    }
    return known.choices.computeIfAbsent(
        shape, s -> choose(node.free, known.matching, known.waste, s.request));
  }

  private Choice choose(Room room, BitSet matching, long before, Tally request) {
    long gpu = request.get(Tally.GPU);
    if (gpu == 0 || gpu >= Room.DEVICE) {
      return new Choice(wasteAfter(room, matching, request, room.pick(request)) - before, -1);
    }
    Choice best = new Choice(Long.MAX_VALUE, -1);
    BitSet tried = new BitSet();
    for (int device = 0; device < room.deviceCount(); device++) {
      int left = room.device(device);
      if (left >= gpu && !tried.get(left)) {
        tried.set(left);
        long growth = wasteAfter(room, matching, request, List.of(device)) - before;
        if (growth < best.growth()
            || (growth == best.growth() && left < room.device(best.device()))) {
          best = new Choice(growth, device);
        }
      }
    }
    return best;
  }

  private long wasteAfter(Room room, BitSet matching, Tally request, List<Integer> devices) {
    Room after = room.copy();
    after.take(request, devices);
    return waste(after, matching);
  }

  private long waste(Room room, BitSet matching) {
    long idle = usable(room, 1);
    long cpu = room.amounts().get(Tally.CPU);
    long memory = room.amounts().get(Tally.MEMORY);
    long waste = 0;
    long gpu = 0;
    long usable = 0;
    long slots = 0;
    for (int i = 0; i < shapes.size() && idle > 0; i++) {
      MixShape shape = shapes.get(i);
      if (shape.getGpu() != gpu) {
        gpu = shape.getGpu();
        usable = usable(room, gpu);
        slots = room.copiesOfGpu(gpu);
      }
      long copies =
          matching.get(i)
              ? copies(copies(slots, cpu, shape.getCpu()), memory, shape.getMemory())
              : 0;
      waste += shape.getWeight() * (2 * idle - (copies == 0 ? 0 : usable + copies * gpu));
    }
    return waste;
  }

  private static long copies(long atMost, long free, long each) {
    return each == 0 || (double) atMost * (double) each <= (double) free
        ? atMost
        : Math.max(0, free) / each;
  }

  /** The idle GPU on the devices that could take their part of such a request. */
  private static long usable(Room room, long gpu) {
    long usable = 0;
    for (int device = 0; device < room.deviceCount(); device++) {
      int left = room.device(device);
      usable += left >= Math.min(gpu, Room.DEVICE) ? left : 0;
    }
    return usable;
  }
}
