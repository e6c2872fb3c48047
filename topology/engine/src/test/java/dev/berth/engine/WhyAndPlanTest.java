package dev.berth.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.avro.ConfigurePool;
import dev.berth.avro.Explanation;
import dev.berth.avro.FieldChange;
import dev.berth.avro.NodeAction;
import dev.berth.avro.Plan;
import dev.berth.avro.PlannedAttempts;
import dev.berth.avro.PoolSpec;
import dev.berth.avro.Reason;
import dev.berth.avro.Reply;
import dev.berth.avro.Waiting;
import java.util.Map;
import org.junit.jupiter.api.Test;

class WhyAndPlanTest {
  private final Bench bench = new Bench();

  @Test
  void whySaysWhenAJobMayEvict() {
    bench.join("n1", 1);
    bench.apply("{name: low, command: work}");
    bench.apply("{name: equal, command: work}");
    bench.apply("{name: high, priority: 1, command: work}");
    bench.waitSeconds(22, "n1");

    assertThat(bench.why("high", null).getDetails()).contains("it may evict other work in 8s");
    assertThat(bench.why("equal", null).getDetails()).noneMatch(line -> line.contains("evict"));
  }

  @Test
  void whyGivesTheFiguresEveryFailingConstraintAndThePlaceInLine() {
    bench.join("g1", 8, 4, Map.of("zone", "a", "disk", "ssd"));
    bench.join("g2", 8, 2, Map.of("zone", "b", "disk", "ssd"));
    bench.join("g3", 8, 4, Map.of("zone", "c", "disk", "hdd"));
    bench.join("g4", 8, 4, Map.of("zone", "a", "disk", "ssd"));
    bench.change("g4", NodeAction.DRAIN);
    bench.apply(
        "{name: web, type: service, resources: {gpu: 3}, constraints: [node = g1], command: serve}");
    bench.apply("{name: first, resources: {gpu: 4}, constraints: [zone = a], command: work}");
    bench.apply(
        "{name: train, instances: 2, resources: {gpu: 4}, constraints: ['zone in (a, b)', disk != hdd], command: work}");

    Explanation why = bench.why("train", null);

    assertThat(why.getSummary())
        .isEqualTo("train: 2 of 2 instances waiting (no-room), 2nd in queue default");
    assertThat(why.getDetails())
        .containsExactly(
            "needs 1 cpu, 4 gpu",
            "4 nodes: 2 lack gpu (most free: 2, on g2), 1 fails \"zone in (a, b)\" (g3),"
                + " 1 fails \"disk != hdd\" (g3), 1 is drained (g4)",
            "no expected start: it waits for services, or for tasks with no time limit whose run time is not known yet");
    assertThat(bench.why("train", "g1").getDetails()).contains("g1 lacks gpu (free: 1)");
  }

  @Test
  void whyGivesTheReservationAndTheExpectedStart() {
    bench.join("n1", 4);
    bench.apply("{name: early, instances: 2, timeLimit: 10m, command: work}");
    bench.apply("{name: big, resources: {cpu: 4}, command: work}");
    bench.apply("{name: long, command: work}");

    assertThat(bench.why("big", null).getExpectedStartMs()).isEqualTo(bench.nowMs + 600_000);
    assertThat(bench.why("big", null).getDetails()).contains("reserved on n1; starts within 10m");
    assertThat(bench.why("long", null).getDetails())
        .contains("room on n1 is reserved for big; a timeLimit under 10m would fit before it");
  }

  @Test
  void unsatisfiableWorkSaysWhatIsMissingAndWhenItComesBack() {
    bench.join("n1", 4);
    bench.apply("{name: a, resources: {licence: 1}, command: work}");

    Waiting waiting = bench.engine.job("a").getWait();

    assertThat(waiting.getMessage())
        .contains("no live node declares licence", "the closest, n1, has 4 cpu");
    assertThat(waiting.getReturnAtMs()).isEqualTo(bench.nowMs + 600_000);
  }

  @Test
  void aPlanShowsStartsAndEvictionsAndChangesNothing() {
    bench.join("n1", 4);
    bench.apply("{name: low, instances: 3, command: work}");
    int writes = bench.state.writes + bench.requests.writes;
    int events = bench.events.size();

    Plan plan =
        bench
            .send(
                bench
                    .applying("{name: high, priority: 1, instances: 5, command: work}")
                    .setDryRun(true))
            .getPlan();

    assertThat(plan.getAdd()).isEqualTo("0-4");
    assertThat(plan.getStarts()).containsExactly(new PlannedAttempts("high", "0-3", "n1"));
    assertThat(plan.getEvictions()).containsExactly(new PlannedAttempts("low", "0-2", "n1"));
    assertThat(plan.getWaiting().getReason()).isEqualTo(Reason.NO_ROOM);
    assertThat(bench.state.writes + bench.requests.writes).isEqualTo(writes);
    assertThat(bench.events).hasSize(events);
    assertThat(bench.engine.jobNames()).containsExactly("low");
  }

  @Test
  void aPlanOfAnUpdateShowsTheWorkListAndTheFields() {
    bench.join("n1", 4);
    bench.apply("{name: web, type: service, instances: 3, command: v1}");

    Plan plan =
        bench
            .send(
                bench
                    .applying("{name: web, type: service, instances: 2, command: v2}")
                    .setDryRun(true))
            .getPlan();

    assertThat(plan)
        .extracting(Plan::getRemove, Plan::getChange, Plan::getAdd)
        .containsExactly("2", "0-1", "");
    assertThat(plan.getFields())
        .containsExactlyInAnyOrder(
            new FieldChange("command", "v1", "v2"), new FieldChange("instances", "3", "2"));
    assertThat(plan.getStops()).containsExactly(new PlannedAttempts("web", "0,2", "n1"));
  }

  @Test
  void aPoolFileCanBePlannedToo() {
    PoolSpec spec = PoolSpec.newBuilder().build();

    Reply reply = bench.send(bench.command().setConfigure(new ConfigurePool(spec)).setDryRun(true));

    assertThat(reply.getPlan().getStartCount()).isZero();
    assertThat(bench.events).isEmpty();
  }
}
