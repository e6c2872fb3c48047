package dev.berth.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.avro.Action;
import dev.berth.avro.Command;
import dev.berth.avro.ConfigurePool;
import dev.berth.avro.Heartbeat;
import dev.berth.avro.JobState;
import dev.berth.avro.Outcome;
import dev.berth.avro.PoolSpec;
import dev.berth.avro.Reason;
import dev.berth.avro.RejectionCode;
import dev.berth.avro.Reply;
import dev.berth.engine.work.Bound;
import dev.berth.engine.work.Bounds;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** A request must be done with well inside a transaction, whatever the pool holds. */
class RequestBoundsTest {
  private static final int STEP = Bounds.STANDARD.of(Bound.STEP);

  private final Bench bench = new Bench();

  @Test
  void endedJobsAddNothingToAPlan() {
    bench.join("n1", 4);
    int withNone = readsOfAPlan();
    for (int job = 0; job < 1_000; job++) {
      bench.apply("{name: j%d, resources: {cpu: 9}, command: v%d}".formatted(job, job));
      bench.send(bench.changing("j" + job, Action.CANCEL, null));
    }

    assertThat(readsOfAPlan()).isEqualTo(withNone);
  }

  private int readsOfAPlan() {
    int before = bench.state.reads;
    assertThat(plan("{command: work}").getPlan().getStartCount()).isOne();
    return bench.state.reads - before;
  }

  @Test
  void aPlanKnowsTheEndedJobsThatItNames() {
    bench.join("n1", 4);
    bench.apply("{name: first, command: work}");
    bench.beat("n1", Bench.ended(1, Outcome.EXITED, 0));
    bench.apply("{name: second, command: work}");
    bench.apply("{name: third, after: second, command: work}");
    bench.beat("n1", Bench.ended(2, Outcome.EXITED, 1));
    bench.send(bench.changing("second", Action.RETRY, null));
    bench.beat("n1", Bench.ended(3, Outcome.EXITED, 0));

    assertThat(plan("{after: first, command: work}").getPlan().getStartCount()).isOne();
    Reply retry = bench.send(bench.changing("third", Action.RETRY, null).setDryRun(true));
    assertThat(retry.getPlan().getStartCount()).isOne();
  }

  /** Fails when the state gains a kind of entry that plans would do without. */
  @Test
  void aPlanCopiesEveryEntryOfAPoolWithNoEndedJob() {
    bench.configure("queues: [{name: default, order: short}]");
    bench.join("n1", 40, 2, Map.of());
    bench.apply("{name: sweep, command: work}");
    bench.beat("n1", Bench.ended(1, Outcome.EXITED, 0));
    bench.join("gone", 1);
    bench.apply("{name: lost, constraints: [node = gone], command: work}");
    bench.waitSeconds(31, "n1");
    bench.apply("{name: sweep, instances: 30, timeLimit: 1h, command: work}");
    bench.apply("{instances: 2, gang: {}, resources: {gpu: 1}, command: work}");
    bench.apply("{resources: {cpu: 20}, command: work}");
    Wiring parts = new Wiring("default", Bounds.STANDARD, bench.state, bench);
    parts.load(bench.state);

    Set<String> copied = new HashSet<>();
    PlanExcerpt.of(parts.pool, bench.state, bench.applying("{command: work}").build())
        .forEach((key, value) -> copied.add(key));

    assertThat(copied).isEqualTo(bench.state.entries.keySet());
    assertThat(copied.stream().map(key -> key.split("/", 2)[0]))
        .contains("orphan", "peers", "reservation", "mix", "user");
  }

  @Test
  void aPoolPastTheLimitIsRefusedBeforeAnythingIsRead() {
    submitMany(PlanExcerpt.MOST_ENTRIES + 1);
    int before = bench.state.reads;

    Reply reply = plan("{command: work}");

    assertThat(reply.getRejection().getCode()).isEqualTo(RejectionCode.LIMIT);
    assertThat(reply.getRejection().getMessage()).contains("at most 50,000 nodes, live jobs");
    assertThat(bench.state.reads).isEqualTo(before);
  }

  @Test
  void aPlanIsWholeOrRefusedButNeverCutShort() {
    bench.join("n1", 1_000_000);

    assertThat(plan("{instances: 110000, command: work}").getPlan().getStartCount())
        .isEqualTo(110_000);
    long before = bench.engine.effort();
    assertThat(plan("{instances: 1000000, command: work}").getRejection().getMessage())
        .contains("plan a smaller change");
    assertThat(bench.engine.effort() - before).isLessThan(DryRun.MOST_WORK * 11 / 10);
  }

  @Test
  void oneTransactionTakesOnlySoManyPlans() {
    submitMany(5_000);
    bench.replies.clear();
    long before = bench.engine.effort();

    for (int i = 0; i < 500; i++) {
      bench.engine.apply(bench.applying("{command: work}").setDryRun(true).build(), bench.nowMs);
    }

    assertThat(bench.engine.effort() - before).isLessThan(2 * Requests.QUESTION_WORK_PER_COMMIT);
    assertThat(bench.replies).hasSize(500);
    assertThat(bench.replies.get(1).getPlan()).isNotNull();
    assertThat(bench.replies.get(499).getRejection().getMessage()).contains("ask again");
    bench.engine.save();
    assertThat(plan("{command: work}").getPlan()).isNotNull();
  }

  @Test
  void aNewConfigurationStoresPartOfABacklogAndReachesAllOfIt() {
    submitMany(3 * STEP);
    int before = bench.state.writes;

    PoolSpec impatient = PoolSpec.newBuilder().setUnsatisfiableGraceMs(1_000).build();
    bench.engine.apply(
        bench.command().setConfigure(new ConfigurePool(impatient)).build(), bench.nowMs);
    bench.engine.save();

    assertThat(bench.state.writes - before).isLessThan(STEP + 10);
    bench.open();
    bench.waitSeconds(2);
    assertThat(bench.engine.jobNames())
        .allMatch(name -> bench.engine.job(name).getState() == JobState.REJECTED);
  }

  @Test
  void aNewNodeStoresPartOfABacklogAndReachesAllOfIt() {
    submitMany(3 * STEP);
    int before = bench.state.writes;

    bench.engine.apply(bench.command().setHeartbeat(firstHeartbeat()).build(), bench.nowMs);
    bench.engine.pass();
    bench.engine.save();

    assertThat(bench.state.writes - before).isLessThan(2 * STEP + 10);
    bench.open();
    bench.settle();
    assertThat(bench.engine.job("job-" + 3 * STEP).getWait())
        .returns(Reason.NO_ROOM, waiting -> waiting.getReason())
        .returns(null, waiting -> waiting.getReturnAtMs());
  }

  private static Heartbeat firstHeartbeat() {
    Bench other = new Bench();
    other.join("n1", 1);
    return other.heartbeat("n1").build();
  }

  private void submitMany(int jobs) {
    Command submit = bench.applying("{command: work}").setRequestId("").build();
    for (int job = 0; job < jobs; job++) {
      bench.engine.apply(submit, bench.nowMs);
    }
    bench.settle();
  }

  private Reply plan(String yaml) {
    return bench.send(bench.applying(yaml).setDryRun(true));
  }
}
