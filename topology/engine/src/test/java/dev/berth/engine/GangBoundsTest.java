package dev.berth.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.avro.JobState;
import dev.berth.avro.Reason;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** No step for gangs does more than about a second's work, and none gives up what it should do. */
class GangBoundsTest {
  private static final long MOST_WORK = 4_000_000;

  private final Bench bench = new Bench();
  private long dearestStep;

  @ParameterizedTest
  @CsvSource({"2000, node", "10000, node", "10000, rack", "10000, zone"})
  void aGangEvictsInAFullQueueWithoutALookAtThePoolForEachDomain(int nodes, String within) {
    bench.configure(
        "placement: spread, preemptAfter: 0s, queues: [{name: default, max: {cpu: %d}}]"
            .formatted(2 * nodes));
    join(nodes, 4);
    bench.apply("{name: low, instances: %d, command: work}".formatted(2 * nodes));

    apply("name: gang, priority: 1, instances: 4, gang: {within: %s}".formatted(within));
    settle();

    assertThat(bench.engine.job("low").getPreemptions()).isEqualTo(4);
    assertThat(dearestStep).isLessThan(MOST_WORK);
  }

  @Test
  void theOnlyDomainThatCanBeClearedIsFoundAmongThousands() {
    bench.configure("preemptAfter: 0s");
    join(3_000, 1);
    bench.apply("{name: low, instances: 20, constraints: [rack = r7], command: work}");
    bench.apply("{name: web, type: service, instances: 2980, command: serve}");

    apply("name: gang, priority: 1, instances: 20, gang: {within: rack}");
    settle();

    assertThat(bench.engine.job("low").getPreemptions()).isEqualTo(20);
  }

  @Test
  void aGangOfManyRolesEvictsInOneBoundedStep() {
    bench.configure("preemptAfter: 0s");
    join(1_000, 8);
    bench.apply("{name: low, instances: 8000, command: work}");

    apply("name: gang, priority: 1, gang: {}, roles: " + roles(400, "cpu: 1, memory: %dMi"));
    settle();

    assertThat(bench.engine.job("low").getPreemptions()).isEqualTo(400);
    assertThat(dearestStep).isLessThan(MOST_WORK);
  }

  /** Each rack has enough in all, but no node can take two of the 21 members. */
  @Test
  void backtrackingDoesNotBeginAnewInEachDomain() {
    join(4_000, 10);

    apply(
        "name: gang, gang: {within: rack}, maxPer: {node: 2}, roles: "
            + roles(21, "cpu: 6, memory: %dMi"));
    settle();

    assertThat(bench.engine.job("gang").getWait().getReason()).isEqualTo(Reason.UNSATISFIABLE);
    assertThat(dearestStep).isLessThan(MOST_WORK);
  }

  @Test
  void gangsThatFitNowhereShareOneLookAndHoldNobodyUp() {
    join(4_000, 8);
    bench.apply("{instances: 4000, timeLimit: 1h, resources: {cpu: 5}, command: work}");

    for (int gang = 0; gang < 1_000; gang++) {
      apply("instances: %d, gang: {within: rack}".formatted(100 - gang % 40));
    }
    apply("name: small, instances: 2, timeLimit: 1m, gang: {within: rack}");
    settle();

    assertThat(bench.engine.job("small").getRunning()).isEqualTo(2);
    assertThat(dearestStep).isLessThan(MOST_WORK);
  }

  @Test
  void manyGangsStartOverSeveralSteps() {
    join(2_000, 8);

    for (int gang = 0; gang < 250; gang++) {
      apply("name: gang%d, instances: 2, gang: {within: rack}".formatted(gang));
    }
    settle();

    assertThat(bench.engine.job("gang249").getState()).isEqualTo(JobState.RUNNING);
    assertThat(dearestStep).isLessThan(bench.engine.effort() / 2);
  }

  /** A service holds a node of every rack, so no end of a task ever makes room. */
  @Test
  void reservationsThatCannotBeMadeCostLittle() {
    join(2_000, 1);
    bench.apply("{name: web, type: service, instances: 100, maxPer: {rack: 1}, command: serve}");
    for (int job = 1; job <= 190; job++) {
      bench.apply("{instances: 10, timeLimit: %dm, command: work}".formatted(job));
    }

    for (int gang = 1; gang <= 40; gang++) {
      apply("instances: 20, resources: {memory: %dMi}, gang: {within: rack}".formatted(gang));
    }
    settle();

    assertThat(bench.placements).hasSize(2_000);
    assertThat(dearestStep).isLessThan(MOST_WORK);
  }

  private void join(int nodes, int cpus) {
    for (int node = 0; node < nodes; node++) {
      bench.join("n" + node, cpus, 0, Map.of("rack", "r" + node / 20, "zone", "z" + node % 3));
    }
  }

  private static String roles(int count, String resources) {
    return IntStream.rangeClosed(1, count)
        .mapToObj(role -> "{name: r" + role + ", resources: {" + resources.formatted(role) + "}}")
        .collect(Collectors.joining(", ", "[", "]"));
  }

  private void apply(String keys) {
    step(
        () -> {
          bench.engine.apply(bench.applying("{command: work, " + keys + "}").build(), bench.nowMs);
          return false;
        });
  }

  private void settle() {
    boolean more = true;
    while (more) {
      more = step(bench.engine::pass) || step(bench.engine::publishStatus);
    }
  }

  private boolean step(BooleanSupplier call) {
    long before = bench.engine.effort();
    boolean more = call.getAsBoolean();
    dearestStep = Math.max(dearestStep, bench.engine.effort() - before);
    return more;
  }
}
