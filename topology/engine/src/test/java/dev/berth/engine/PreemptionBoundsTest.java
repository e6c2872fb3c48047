package dev.berth.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.avro.Reply;
import org.junit.jupiter.api.Test;

/** A round of preemption does bounded work and may be put off, but no eviction is lost to that. */
class PreemptionBoundsTest {
  private final Bench bench = new Bench();

  @Test
  void aRoundThatWasCutShortStillLeadsToTheOneThatAVictimsAgeCallsFor() {
    backlogAheadOfAVictim("preemptAfter: 1s, queues: [{name: default, minRunTime: 10s}]");
    bench.apply("{name: urgent, priority: 9, constraints: [node = n1], command: work}");

    bench.waitSeconds(2, "n1", "n2");
    bench.open();
    bench.waitSeconds(7, "n1", "n2");
    assertThat(bench.engine.job("victim").getPreemptions()).isZero();
    bench.waitSeconds(2, "n1", "n2");
    assertThat(bench.engine.job("victim").getPreemptions()).isOne();
  }

  @Test
  void theJobAtWhichARoundsWorkRunsOutGetsItsTurn() {
    bench.configure("preemptAfter: 1s, queues: [{name: default, userMax: {cpu: 1}}]");
    bench.join("n1", 2);
    bench.apply("{name: web, type: service, command: serve}");
    bench.apply("{name: victim, user: bo, command: work}");
    // Each costs 20 of a round's 100,000, and ana's userMax holds them all back.
    for (int job = 0; job < 4_999; job++) {
      bench.engine.apply(bench.applying("{priority: 9, command: work}").build(), bench.nowMs);
    }
    bench.apply("{name: urgent, user: cy, priority: 5, command: work}");

    bench.waitSeconds(3, "n1");

    assertThat(bench.engine.job("victim").getPreemptions()).isOne();
  }

  @Test
  void hopelessJobsOfOneKindShareOneSearchHoweverDear() {
    bench.configure("preemptAfter: 1s");
    bench.join("n1", 60_000);
    bench.join("n2", 1);
    bench.apply("{name: victim, constraints: [node = n2], command: work}");
    bench.apply("{name: many, instances: 60000, preemptible: false, command: work}");
    for (int job = 0; job < 100; job++) {
      bench.apply("{priority: 9, constraints: [node = n1], command: work}");
    }
    bench.apply("{name: urgent, priority: 5, constraints: [node = n2], command: work}");

    bench.waitSeconds(3, "n1", "n2");

    assertThat(bench.engine.job("victim").getPreemptions()).isOne();
  }

  @Test
  void aPlanShowsEvictionsBehindAHopelessBacklog() {
    backlogAheadOfAVictim("preemptAfter: 0s");

    Reply reply =
        bench.send(
            bench
                .applying("{priority: 1, constraints: [node = n1], command: work}")
                .setDryRun(true));

    assertThat(reply.getPlan().getEvictionCount()).isOne();
  }

  private void backlogAheadOfAVictim(String pool) {
    bench.configure(pool);
    bench.join("n1", 1);
    bench.join("n2", 1);
    bench.apply("{name: victim, constraints: [node = n1], command: work}");
    bench.apply("{name: web, type: service, constraints: [node = n2], command: serve}");
    for (int job = 0; job < 500; job++) {
      // With maxPer each needs a search of its own, so these take several rounds.
      bench.apply(
          "{instances: 256, priority: 5, maxPer: {node: 1}, constraints: [node = n2], command: work}");
    }
  }

  @Test
  void aGangThatNeedsMoreNodesThanAreComparedAtOnceGetsThem() {
    bench.configure("preemptAfter: 0s");
    for (int node = 0; node < 700; node++) {
      bench.join("n" + node, 1);
    }
    bench.apply("{name: low, instances: 700, command: work}");

    bench.apply("{name: gang, priority: 1, instances: 600, gang: {}, command: work}");

    assertThat(bench.engine.job("low").getPreemptions()).isEqualTo(600);
  }

  @Test
  void pausesDoNotPileUpWhileManyVictimsComeOfAge() {
    bench.configure("preemptAfter: 0s, queues: [{name: default, minRunTime: 1s}]");
    bench.join("n1", 5_200);
    bench.apply("{name: web, type: service, instances: 5000, command: serve}");
    for (int job = 0; job < 200; job++) {
      bench.nowMs++;
      bench.apply("{name: low" + job + ", command: work}");
    }
    bench.apply("{name: hopeless, priority: 5, resources: {cpu: 300}, command: work}");
    for (int ms = 0; ms < 1_000; ms++) {
      bench.nowMs++;
      bench.tick();
    }

    bench.apply("{name: urgent, priority: 9, command: work}");
    bench.nowMs += 100;
    bench.tick();

    assertThat(bench.engine.job("low199").getPreemptions()).isOne();
  }
}
