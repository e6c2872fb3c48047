package dev.berth.simulator.scenario;

import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.avro.Placement;
import dev.berth.avro.TaskSpec;
import dev.berth.schemas.files.Source;
import dev.berth.simulator.cluster.Decisions;
import dev.berth.simulator.cluster.Observer;
import dev.berth.simulator.cluster.SimulatedCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Runs every scenario file, the examples too. A new behaviour test is a new file. */
class ScenariosTest {
  private static final Path ROOT = Path.of(System.getProperty("berth.root"));

  static List<Named<Path>> files() throws IOException {
    List<Named<Path>> files = new ArrayList<>();
    for (String folder : List.of("topology/simulator/src/test/resources", "examples/scenarios")) {
      try (Stream<Path> all = Files.walk(ROOT.resolve(folder))) {
        all.filter(file -> file.toString().endsWith(".yaml"))
            .sorted()
            .forEach(file -> files.add(Named.of(file.getFileName().toString(), file)));
      }
    }
    return files;
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("files")
  void holdsAndDecidesTheSameWhenRebuiltAfterEachStep(Path file) {
    Scenario scenario = Scenario.read(Source.read(file));

    List<Object> plain = decisions(scenario, new Runner().checking(true));
    List<Object> rebuilt = decisions(scenario, new Runner().rebuilding(true));

    assertThat(rebuilt).as(file.toString()).isEqualTo(plain);
  }

  /** Without their times, which fresh leases may shift, and without what a rebuild repeats. */
  private static List<Object> decisions(Scenario scenario, Runner runner) {
    Map<Object, Object> placements = new LinkedHashMap<>();
    List<Object> rejections = new ArrayList<>();
    Observer recorder =
        (command, timeMs, decisions) -> {
          decisions
              .orders()
              .forEach(order -> placements.putIfAbsent(asRepeated(untimed(order)), untimed(order)));
          decisions.rejections().stream()
              .filter(rejection -> !SimulatedCluster.refusesHeartbeat(command, rejection))
              .forEach(r -> rejections.add(Arrays.asList(r.getJob(), r.getCode(), r.getFinal$())));
        };
    runner.observedBy(cluster -> recorder).run(scenario);
    return Stream.concat(placements.values().stream(), rejections.stream()).toList();
  }

  /** A repeat has the time limit that {@code set} has given the task since. */
  private static Object asRepeated(Object order) {
    return order instanceof Placement run && run.getTask() != null
        ? Placement.newBuilder(run)
            .setTask(TaskSpec.newBuilder(run.getTask()).setTimeLimitMs(null).build())
            .build()
        : order;
  }

  private static Object untimed(Decisions.Order order) {
    return order.placement() == null
        ? order
        : Placement.newBuilder(order.placement()).setPlacedMs(0).build();
  }
}
