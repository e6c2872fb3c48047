package dev.berth.engine.state;

import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.avro.Heartbeat;
import dev.berth.avro.PlacementPolicy;
import dev.berth.avro.state.Fit;
import dev.berth.avro.state.StoredNode;
import dev.berth.engine.resources.ResourceNames;
import dev.berth.engine.resources.Resources;
import dev.berth.engine.work.Bounds;
import dev.berth.engine.work.Effort;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The indexes and what shapes remember, against a plain scan of the nodes. */
class ClusterTest {
  private static final List<List<String>> CONSTRAINTS =
      List.of(
          List.of(),
          List.of(),
          List.of("zone = z1"),
          List.of("zone != z0"),
          List.of("node in (n1, n7, n99)"));

  private record Taken(Node node, Resources request, List<Integer> devices) {}

  private final Random random = new Random(7);
  private final ResourceNames names = new ResourceNames();
  private final Cluster cluster = new Cluster(names, new Effort(), Bounds.STANDARD);
  private final List<Taken> taken = new ArrayList<>();

  @ParameterizedTest
  @EnumSource(names = {"PACK", "SPREAD"})
  void theIndexedSearchFindsWhatAScanFinds(PlacementPolicy policy) {
    cluster.setPolicy(policy);
    List<Node> nodes = IntStream.range(0, 300).mapToObj(this::join).toList();
    List<Shape> shapes = IntStream.range(0, 60).mapToObj(this::shape).toList();
    int hits = 0;
    for (int step = 0; step < 20_000; step++) {
      Shape shape = shapes.get(random.nextInt(random.nextBoolean() ? 3 : shapes.size()));
      Node found = cluster.first(shape, shape.fullAt, node -> true);

      assertThat(found).isSameAs(scan(shape, policy));
      assertThat(cluster.judge(shape)).isEqualTo(judgeByScan(shape));
      if (found == null) {
        shape.fullAt = cluster.freeings();
      } else {
        hits++;
        taken.add(new Taken(found, shape.request, found.free.pick(shape.request)));
        cluster.take(found, shape.request, taken.get(taken.size() - 1).devices());
      }
      disturb(nodes.get(random.nextInt(nodes.size())));
    }
    assertThat(hits).isBetween(4_000, 16_000);
  }

  private void disturb(Node node) {
    if (random.nextInt(3) == 0 && !taken.isEmpty()) {
      Taken freed = taken.remove(random.nextInt(taken.size()));
      cluster.give(freed.node(), freed.request(), freed.devices());
    } else if (random.nextInt(30) == 0) {
      taken.removeIf(each -> each.node() == node);
      cluster.alter(
          node,
          () -> {
            node.stored.setLost(random.nextInt(3) == 0);
            node.stored.setDraining(random.nextInt(3) == 0);
          });
    }
  }

  private Node join(int number) {
    Map<String, Long> capacity =
        Map.of(
            "cpu",
            4_000L << random.nextInt(3),
            "memory",
            8L << random.nextInt(3),
            "gpu",
            2_000L * random.nextInt(3),
            "licence",
            (long) random.nextInt(2));
    StoredNode stored = new StoredNode();
    stored.setInfo(
        Heartbeat.newBuilder()
            .setNode("n" + number)
            .setIncarnation("i")
            .setSequence(0)
            .setCapacity(capacity)
            .setLabels(Map.of("zone", "z" + number % 3))
            .build());
    Node node = new Node(stored);
    cluster.alter(node, () -> {});
    return node;
  }

  private Shape shape(int serial) {
    long gpu = List.of(0L, 0L, 0L, 300L, 600L, 1_000L, 4_000L).get(random.nextInt(7));
    Map<String, Long> resources =
        Map.of(
            "cpu",
            500L * random.nextInt(20),
            "memory",
            (long) random.nextInt(12),
            "gpu",
            gpu,
            "licence",
            random.nextInt(8) == 0 ? 1L : 0L);
    return new Shape(
        new Needs(
            resources,
            CONSTRAINTS.get(random.nextInt(CONSTRAINTS.size())),
            List.of(),
            List.of(),
            List.of(),
            null),
        names,
        serial);
  }

  private Node scan(Shape shape, PlacementPolicy policy) {
    int sign = policy == PlacementPolicy.PACK ? 1 : -1;
    return cluster.nodes().stream()
        .filter(node -> node.open() && shape.matches(node) && node.free.fits(shape.request))
        .min(
            Comparator.comparing(Node::hasGpus)
                .thenComparing(
                    node ->
                        sign > 0
                            && !node.hasGpus()
                            && node.empty.amounts().get(names.indexOf("licence")) > 0)
                .thenComparingLong(node -> sign * node.free.amounts().get(Resources.CPU))
                .thenComparingLong(node -> sign * node.free.amounts().get(Resources.MEMORY))
                .thenComparing(node -> node.name))
        .orElse(null);
  }

  private Fit judgeByScan(Shape shape) {
    List<Node> able =
        cluster.nodes().stream().filter(node -> !node.lost() && shape.fitsEmpty(node)).toList();
    if (able.isEmpty()) {
      return Fit.UNSATISFIABLE;
    }
    return able.stream().anyMatch(Node::open) ? Fit.FITS : Fit.ONLY_DRAINING;
  }
}
