package dev.berth.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.berth.avro.Action;
import dev.berth.avro.JobState;
import dev.berth.avro.Outcome;
import dev.berth.avro.TaskReport;
import dev.berth.avro.TaskStatus;
import dev.berth.engine.io.NewerFormatException;
import dev.berth.engine.io.Store;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class StorageTest {
  private static final Path FIXTURES = Path.of("src/test/resources/stores");

  private final Bench bench = new Bench();

  @Test
  void aMillionWaitingInstancesAreOneSmallEntry() {
    bench.join("n1", 4);
    bench.apply("{name: sweep, instances: 1000000, command: work}");
    bench.send(bench.changing("sweep", Action.KILL, "500000-999999"));
    bench.open();

    assertThat(bench.engine.job("sweep").getWaiting()).isEqualTo(499_996);
    assertThat(bench.state.entries).hasSizeLessThan(8);
    assertThat(bench.state.entries.values()).allMatch(value -> value.length < 1_000);
  }

  @Test
  void aMassCancelGoesOnOverSeveralPassesAndRebuilds() {
    bench.join("n1", 5_000);
    bench.apply("{name: sweep, instances: 5000, command: work}");

    bench.engine.apply(bench.changing("sweep", Action.CANCEL, null).build(), bench.nowMs);
    assertThat(bench.engine.job("sweep").getStopping()).isBetween(1, 4_999);
    bench.engine.save();
    bench.open();
    bench.settle();

    assertThat(bench.engine.job("sweep").getStops()).isEqualTo(5_000);
    assertThat(bench.placements.values())
        .hasSize(5_000)
        .allMatch(placement -> placement.getTask() == null);
  }

  @Test
  void aStepOfAnUpdateWritesTheSameWhateverTheJobsSize() {
    assertThat(writesOfOneStep(10_000)).isEqualTo(writesOfOneStep(100));
  }

  private static int writesOfOneStep(int instances) {
    Bench bench = new Bench();
    bench.join("n1", instances);
    bench.apply("{name: web, type: service, instances: " + instances + ", command: v1}");
    bench.apply(
        "{name: web, type: service, instances: "
            + instances
            + ", command: v2, update: {watch: 0s}}");
    int before = bench.state.writes;
    bench.beat("n1", Bench.ended(1, Outcome.STOPPED, 0));
    bench.beat("n1", Bench.running(instances + 1L));
    assertThat(bench.engine.job("web").getStops()).isEqualTo(2);
    return bench.state.writes - before;
  }

  @Test
  void anEndedJobLeavesNothingAfterADay() {
    bench.join("n1", 100);
    Set<String> keys = Set.copyOf(bench.state.entries.keySet());
    Set<String> statusKeys = Set.copyOf(bench.status.keySet());
    bench.apply("{name: a, instances: 100, command: work}");
    bench.beat(
        "n1",
        bench.placements.keySet().stream()
            .map(id -> Bench.ended(id, Outcome.EXITED, 0))
            .toArray(TaskReport[]::new));

    bench.nowMs += 24 * 3_600_000L;
    bench.tick();

    assertThat(bench.state.entries).containsOnlyKeys(keys);
    assertThat(bench.status).containsOnlyKeys(statusKeys);
    assertThat(bench.placements).isEmpty();
  }

  @Test
  void aJobsHeaderDoesNotGrowWithItsVersions() {
    for (int version = 1; version <= 50; version++) {
      bench.apply("{name: web, type: service, command: v" + version + "}");
      bench.open();
    }

    assertThat(bench.state.entries.keySet())
        .filteredOn(key -> key.startsWith("spec/"))
        .hasSizeLessThan(12);
    assertThat(bench.engine.tasks("web").get(0))
        .extracting(TaskStatus::getVersion, TaskStatus::getCommand)
        .containsExactly(50, "v50");
  }

  @Test
  void aNewerFormatIsRefusedClearly() {
    bench.apply("{command: work}");
    bench.state.get("job/1")[2]++;

    assertThatThrownBy(bench::open)
        .isInstanceOf(NewerFormatException.class)
        .hasMessageContainingAll("pool default", "newer Berth");
  }

  /** Each released format has a folder of stores, written by {@link #fill} at that release. */
  @Test
  void theStoresOfEveryReleaseOpenWhole() throws IOException {
    Bench today = new Bench();
    fill(today);
    List<Path> releases;
    try (Stream<Path> folders = Files.list(FIXTURES)) {
      releases = folders.toList();
    }
    assertThat(releases).isNotEmpty();
    for (Path release : releases) {
      Bench old = new Bench();
      read(release.resolve("state.txt"), old.state);
      read(release.resolve("requests.txt"), old.requests);
      old.nowMs = today.nowMs;
      old.open();

      assertThat(old.engine.jobNames()).isEqualTo(today.engine.jobNames());
      for (String name : today.engine.jobNames()) {
        assertThat(old.engine.job(name)).isEqualTo(today.engine.job(name));
        assertThat(old.engine.tasks(name)).isEqualTo(today.engine.tasks(name));
      }
      assertThat(old.engine.nodes()).isEqualTo(today.engine.nodes());
      assertThat(old.engine.queues()).isEqualTo(today.engine.queues());
      assertThat(
              old.send(old.applying("{name: done, command: work}").setRequestId("kept")).getJobId())
          .isOne();
      assertThat(old.engine.job("done").getState()).isEqualTo(JobState.SUCCEEDED);

      old.nowMs += 3_600_001;
      old.apply("{command: work}");
      assertThat(old.requests.entries)
          .allSatisfy((key, page) -> assertThat(key).startsWith("answers/"));
    }
  }

  /** Leaves an entry of every kind in the stores. */
  private static void fill(Bench bench) {
    bench.configure(
        "preemptAfter: never, queues: [{name: default, order: short}, {name: prod, guarantee: 50%}]");
    bench.join("n1", 24, 2, Map.of("rack", "a"));
    bench.send(bench.applying("{name: done, command: work}").setRequestId("kept"));
    bench.beat("n1", Bench.ended(1, Outcome.EXITED, 0));
    bench.join("gone", 1);
    bench.apply("{name: lost, constraints: [node = gone], command: work}");
    bench.waitSeconds(31, "n1");
    bench.apply(
        "{name: web, queue: prod, type: service, instances: 2, resources: {gpu: 0.5}, command: v1}");
    bench.apply(
        "{name: web, queue: prod, type: service, instances: 2, resources: {gpu: 0.5}, command: v2}");
    bench.apply("{name: sweep, instances: 20, timeLimit: 1h, command: work}");
    bench.apply(
        "{name: gang, instances: 4, gang: {timeout: 2h, style: soft, within: rack}, command: work}");
    bench.apply("{name: nightly, cron: {schedule: 0 2 * * *}, after: {sweep: end}, command: work}");
    bench.send(bench.changing("unknown", Action.CANCEL, null));
  }

  private static void read(Path file, Store store) throws IOException {
    for (String line : Files.readAllLines(file)) {
      int space = line.indexOf(' ');
      store.put(line.substring(0, space), Base64.getDecoder().decode(line.substring(space + 1)));
    }
  }

  /** Writes today's stores to the folder given, for a new release of the format. */
  public static void main(String[] arguments) throws IOException {
    Bench bench = new Bench();
    fill(bench);
    Path folder = Files.createDirectories(Path.of(arguments[0]));
    write(folder.resolve("state.txt"), bench.state);
    write(folder.resolve("requests.txt"), bench.requests);
  }

  private static void write(Path file, Store store) throws IOException {
    List<String> lines = new ArrayList<>();
    store.forEach((key, value) -> lines.add(key + " " + Base64.getEncoder().encodeToString(value)));
    Files.write(file, lines);
  }
}
