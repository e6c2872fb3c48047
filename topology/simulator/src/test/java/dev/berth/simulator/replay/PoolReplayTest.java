package dev.berth.simulator.replay;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.berth.avro.Event;
import java.util.List;
import java.util.Objects;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PoolReplayTest {
  private static final String EVEN = "{queues: [{name: a}, {name: b}]}";
  private static final String WORK =
      """
      nodes: [{name: n1, cpu: 4, labels: {rack: r1}}, {name: n2, cpu: 2, labels: {rack: r2}}]
      steps:
        - submit: {name: web, user: cy, queue: b, type: service, env: {KEY: one}, command: serve}
        - submit: {name: nightly, user: cy, queue: b, cron: {schedule: "*/2 * * * *"}, command: sleep 13}
        - wait: 10s
      %s
        - submit: {name: sweep, user: ana, queue: a, instances: 30, command: sleep 47}
        - wait: 3s
        - submit: {name: flaky, user: bo, queue: b, instances: 9, retries: 1, command: "sleep 29; exit 1"}
        - submit: {name: gang, user: bo, queue: b, instances: 3, gang: {}, command: sleep 31}
        - submit: {name: last, user: ana, queue: a, after: sweep, constraints: [rack = r2], command: sleep 5}
        - wait: 100s
        - update: {name: web, user: cy, queue: b, type: service, env: {KEY: two}, command: serve}
        - wait: 20m
      """;

  private static SimulatedLog work(String pool) {
    return SimulatedLog.of("pool: " + pool + "\n" + WORK.formatted(""));
  }

  private static SimulatedLog onOneCpu(String steps) {
    return SimulatedLog.of(
        "pool: " + EVEN + "\nnodes: [{name: n1, cpu: 1}]\nsteps:\n" + steps.indent(2));
  }

  private static Comparison under(String pool, SimulatedLog log) {
    return log.replay(new Stretch(log.startMs(), log.endMs()), pool);
  }

  private static Comparison.Row row(Comparison comparison, String name) {
    return comparison.rows().stream()
        .filter(row -> row.name().equals(name))
        .findFirst()
        .orElseThrow();
  }

  private static List<Comparison.Figures> actual(Comparison comparison) {
    return comparison.rows().stream().map(Comparison.Row::actual).toList();
  }

  private static List<Comparison.Figures> replayed(Comparison comparison) {
    return comparison.rows().stream().map(Comparison.Row::replayed).toList();
  }

  private static List<String> kinds(Comparison comparison) {
    return comparison.unknown().stream().map(Comparison.Unknown::kind).toList();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{queues: [{name: a, weight: 4}, {name: b}]}",
        "{preemptAfter: 5s, queues: [{name: a}, {name: b, guarantee: 80%}]}",
        "{queues: [{name: a, max: {cpu: 2}}, {name: b, order: fifo}]}"
      })
  void anotherPoolFileGivesWhatARerunUnderItGives(String other) {
    Comparison replay = under(other, work(EVEN));

    assertThat(replayed(replay))
        .isEqualTo(actual(work(other).replay()))
        .isNotEqualTo(actual(replay));
  }

  @Test
  void evictedWorkRunsToItsEndWhereNothingEvictsIt() {
    Comparison replay =
        under(EVEN, work("{preemptAfter: 5s, queues: [{name: a}, {name: b, guarantee: 80%}]}"));

    assertThat(row(replay, "a").actual().preemptions()).isPositive();
    assertThat(replayed(replay)).isEqualTo(actual(work(EVEN).replay()));
  }

  @Test
  void aStretchTakesOverWhatRunsAndWaitsAtItsStart() {
    String other = "{queues: [{name: a}, {name: b, weight: 5}]}";
    SimulatedLog log = work(EVEN);
    SimulatedLog rerun =
        SimulatedLog.of(
            "pool: "
                + EVEN
                + "\n"
                + WORK.formatted("")
                    .replace(
                        "- wait: 100s", "- wait: 60s\n  - pool: " + other + "\n  - wait: 40s"));
    Stretch stretch = new Stretch(log.at("73s"), log.at("4m"));

    Comparison replay = log.replay(stretch, other);

    assertThat(replayed(replay))
        .isEqualTo(actual(rerun.replay(stretch, null)))
        .isNotEqualTo(actual(replay));
    assertThat(replay.unknown()).isEmpty();
  }

  @Test
  void figuresAreThoseWorkedOutByHand() {
    SimulatedLog log =
        onOneCpu(
            """
        - submit: {name: first, user: ana, queue: a, instances: 3, command: sleep 10}
        - submit: {name: second, user: bo, queue: b, priority: 1, command: sleep 20}
        - wait: 100s
        """);

    Comparison replay =
        log.replay(
            new Stretch(log.startMs(), log.at("100s")),
            "{queues: [{name: a}, {name: b, closed: true}]}");

    assertThat(row(replay, "ana").replayed())
        .isEqualTo(
            new Comparison.Figures(
                1,
                3,
                0,
                0,
                0,
                new Comparison.Waits(10_000, 10_000, 19_000, 20_000),
                row(replay, "ana").actual().utilisation()));
    assertThat(row(replay, "ana").replayed().utilisation()).containsEntry("cpu", 30.0);
    assertThat(row(replay, "default").actual().utilisation()).containsEntry("cpu", 50.0);
    assertThat(row(replay, "bo").actual().rejections()).isZero();
    assertThat(row(replay, "bo").replayed().rejections()).isOne();
    assertThat(row(replay, "bo").replayed().waits()).isNull();
  }

  @Test
  void aRetryAndAReusedNameAreNotLostToAJobThatIsSlowerNow() {
    SimulatedLog log =
        SimulatedLog.of(
            """
        nodes: [{name: n1, cpu: 4}]
        steps:
          - submit: {name: failing, instances: 2, command: "sleep 10; exit 1"}
          - submit: {name: twice, instances: 2, command: sleep 10}
          - wait: 11s
          - retry: failing
          - submit: {name: twice, command: sleep 7}
          - wait: 5m
        """);

    Comparison.Row pool = under("{queues: [{name: default, max: {cpu: 1}}]}", log).rows().get(0);

    assertThat(pool.replayed().starts()).isEqualTo(7);
    assertThat(pool.replayed().rejections()).isZero();
    assertThat(pool.replayed().utilisation()).isEqualTo(pool.actual().utilisation());
  }

  @Test
  void itSaysWhichRunTimesAndSpecsItLacks() {
    SimulatedLog log =
        onOneCpu(
            """
        - submit: {name: done, queue: a, command: sleep 10}
        - wait: 10s
        - submit: {name: endless, queue: a, command: work}
        - submit: {name: stuck, queue: b, command: sleep 50}
        - submit: {name: lost, queue: nowhere, command: work}
        - wait: 90s
        """);

    Comparison replay =
        log.replay(
            new Stretch(log.startMs(), log.at("100s")),
            "{preemptAfter: 0s, queues: [{name: a}, {name: b, guarantee: 100%}]}");

    assertThat(kinds(replay)).containsExactly("refused", "unfinished", "never-ran");
    assertThat(replay.unknown().get(0).message()).contains("lost, unknown-queue");
    assertThat(row(replay, "b").actual().waiting()).isOne();
    // As long as its user's only other job, since its command is no evidence.
    assertThat(row(replay, "b").replayed().utilisation()).containsEntry("cpu", 10.0);
  }

  @Test
  void aGapIsToldAndItsLostEndsHoldNoRoom() {
    SimulatedLog whole =
        onOneCpu(
            """
        - submit: {name: before, queue: a, command: sleep 10}
        - wait: 20s
        - submit: {name: after, queue: b, command: sleep 10}
        - wait: 1m
        """);

    Comparison replay = whole.without(event -> event.getTimeMs() == whole.at("10s")).replay();

    assertThat(kinds(replay)).containsExactly("gap");
    assertThat(replay.unknown().get(0).message())
        .contains("is followed by event", "2030-01-01T00:00:20Z");
    assertThat(row(replay, "b").replayed().waits().maxMs()).isZero();
    assertThat(replayed(replay)).isEqualTo(actual(replay));
  }

  @Test
  void aLogThatLostItsStartTakesThePresentNodes() {
    SimulatedLog whole = work(EVEN);
    SimulatedLog cut = whole.without(event -> event.getTimeMs() < whole.at("12s"));

    Comparison replay = cut.replay();

    assertThat(replay.sinceMs()).isEqualTo(whole.at("13s"));
    assertThat(kinds(replay))
        .contains("log-start", "settings", "nodes", "submissions", "dependencies")
        .doesNotContain("labels", "node-sizes");
    assertThat(replay.unknown().get(0).message()).contains("after the stretch does");
    Comparison.Row pool = replay.rows().get(0);
    assertThat(pool.replayed().starts()).isEqualTo(pool.actual().starts());
    // The stand-in for the service's second attempt has no claim on the room of the first.
    assertThat(pool.replayed().utilisation().get("cpu"))
        .isCloseTo(pool.actual().utilisation().get("cpu"), within(0.5));
  }

  @Test
  void aNodeThatNothingDescribesIsAsLargeAsWhatRanOnIt() {
    SimulatedLog whole = work(EVEN);

    Comparison replay =
        whole.without(event -> event.getTimeMs() < whole.at("12s")).withNoStatus().replay();

    assertThat(kinds(replay)).contains("node-sizes", "labels");
    assertThat(replay.rows().get(0).replayed().starts())
        .isEqualTo(replay.rows().get(0).actual().starts());
  }

  @Test
  void labelsThatOldEventsLackComeFromThePresentOrElseCountForNothing() {
    SimulatedLog log = work(EVEN);
    log.events().stream()
        .map(Event::getNodeChanged)
        .filter(Objects::nonNull)
        .forEach(
            changed -> {
              changed.setLabels(null);
              changed.setAbilities(null);
              changed.setOpen(null);
            });

    Comparison known = log.replay();
    Comparison unknown = log.withNoStatus().replay();

    assertThat(replayed(known)).isEqualTo(actual(known));
    assertThat(kinds(known)).isEmpty();
    assertThat(kinds(unknown)).containsExactly("labels");
    assertThat(unknown.rows().get(0).replayed().rejections()).isZero();
  }

  @Test
  void whatCannotBeReplayedIsRefusedWithItsCause() {
    SimulatedLog log = work(EVEN);

    assertThatThrownBy(() -> log.without(event -> true).replay())
        .hasMessageContaining("no events of pool");
    assertThatThrownBy(() -> log.replay(new Stretch(0, log.startMs()), null))
        .hasMessageContaining("after the stretch ends");
    assertThatThrownBy(
            () ->
                log.replay(
                    new Stretch(log.at("1m"), log.endMs()),
                    "{queues: [{name: a, queues: [{name: x}]}, {name: b}]}"))
        .hasMessageContaining("cannot take over at 2030-01-01T00:01:00Z")
        .hasMessageContaining("cannot become the parent");
  }
}
