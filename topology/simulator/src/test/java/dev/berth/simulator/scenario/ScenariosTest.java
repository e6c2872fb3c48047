package dev.berth.simulator.scenario;

import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.avro.Placement;
import dev.berth.schemas.files.Source;
import dev.berth.simulator.cluster.Decisions;
import dev.berth.simulator.cluster.Observer;
import dev.berth.simulator.cluster.SimulatedCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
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
    Set<Object> placements = new LinkedHashSet<>();
    List<Object> rejections = new ArrayList<>();
    Observer recorder =
        (command, timeMs, decisions) -> {
          decisions.orders().forEach(order -> placements.add(untimed(order)));
          decisions.rejections().stream()
              .filter(rejection -> !SimulatedCluster.refusesHeartbeat(command, rejection))
              .forEach(r -> rejections.add(Arrays.asList(r.getJob(), r.getCode(), r.getFinal$())));
        };
    runner.observedBy(cluster -> recorder).run(scenario);
    return Stream.concat(placements.stream(), rejections.stream()).toList();
  }

  private static Object untimed(Decisions.Order order) {
    return order.placement() == null
        ? order
        : Placement.newBuilder(order.placement()).setPlacedMs(0).build();
  }
}
