package dev.berth.engine;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

/** A round of preemption does bounded work and may be put off, but no eviction is lost to that. */
class PreemptionBoundsTest {
  private final Bench bench = new Bench();

  @Test
  void aRoundThatWasCutShortStillLeadsToTheOneThatAVictimsAgeCallsFor() {
    bench.configure("preemptAfter: 1s, queues: [{name: default, minRunTime: 10s}]");
    bench.join("n1", 1);
    bench.join("n2", 1);
    bench.apply("{name: victim, constraints: [node = n1], command: work}");
    bench.apply("{name: web, type: service, constraints: [node = n2], command: serve}");
    bench.apply("{name: urgent, priority: 9, constraints: [node = n1], command: work}");
    for (int job = 0; job < 500; job++) {
      bench.apply("{instances: 256, priority: 5, constraints: [node = n2], command: work}");
    }

    bench.waitSeconds(2, "n1", "n2");
    bench.open();
    bench.waitSeconds(7, "n1", "n2");
    assertThat(bench.engine.job("victim").getPreemptions()).isZero();
    bench.waitSeconds(2, "n1", "n2");
    assertThat(bench.engine.job("victim").getPreemptions()).isOne();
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
