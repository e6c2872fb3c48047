package dev.berth.streams;

import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.avro.Placement;
import dev.berth.avro.Rejection;
import dev.berth.avro.RejectionCode;
import dev.berth.avro.Reply;
import dev.berth.engine.Engine;
import dev.berth.engine.io.Outputs;
import dev.berth.engine.io.Store;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.util.Map;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Two pools share a partition, and one's engine throws in the middle of its work. */
class PoolFaultTest {
  /** Longer than a test waits, so a recovery that depended on either timeout would fail. */
  private static final Map<String, String> LONG_TIMEOUTS =
      Map.of("session.timeout.ms", "600000", "transaction.timeout.ms", "600000");

  @TempDir Path dataDir;
  private volatile boolean broken;

  @Test
  void aCommandThatMakesTheEngineThrowIsRejectedAndLeavesNoTrace() {
    try (Cluster cluster = new Cluster(1, LONG_TIMEOUTS)) {
      Scheduler scheduler = start(cluster);

      for (String poison : new String[] {"in-pass", "in-apply"}) {
        Rejection rejection = cluster.ask(Commands.submit("faulty", poison, 1)).getRejection();
        assertThat(rejection.getCode()).isEqualTo(RejectionCode.UNAVAILABLE);
        assertThat(rejection.getMessage()).contains("planted");
      }

      for (String pool : new String[] {"faulty", "sound"}) {
        cluster.send(Commands.submit(pool, "after", 1));
      }
      cluster.awaitPlacements("after", 2);
      assertThat(cluster.events("faulty"))
          .noneMatch(event -> event.getJob() != null && event.getJob().startsWith("in-"));
      assertThat(cluster.all(cluster.topics.placements())).hasSize(4);
      cluster.awaitHealth(scheduler, Health.READY);
    }
  }

  @Test
  void aPoolThatKeepsThrowingIsFrozenAloneUntilARestart() {
    try (Cluster cluster = new Cluster(1, LONG_TIMEOUTS)) {
      try (Scheduler scheduler = start(cluster)) {
        broken = true;
        cluster.send(Commands.submit("faulty", "trigger", 1));
        cluster.awaitHealth(scheduler, Health.DEGRADED);

        assertThat(scheduler.problems()).singleElement().asString().contains("faulty is frozen");
        assertThat(cluster.ask(Commands.submit("faulty", "later", 1)).getRejection().getMessage())
            .contains("faulty is frozen", "planted");
        cluster.send(Commands.submit("sound", "after", 1));
        cluster.awaitPlacements("after", 1);
        assertThat(cluster.all(cluster.topics.placements())).hasSize(3);
      }

      cluster.start(dataDir, 0);
      cluster.send(Commands.submit("faulty", "later", 1));
      cluster.awaitPlacements("later", 1);
    }
  }

  @Test
  void aPoolWithADamagedEntryIsFrozenAlone() {
    try (Cluster cluster = new Cluster(1, LONG_TIMEOUTS)) {
      start(cluster).close();
      cluster.send(new ProducerRecord<>(cluster.topics.stateChangelog(), "faulty/job/1", null));
      cluster.flush();

      Scheduler scheduler = cluster.start(dataDir, 0);
      cluster.send(Commands.submit("sound", "after", 1));

      cluster.awaitPlacements("after", 1);
      cluster.awaitHealth(scheduler, Health.DEGRADED);
      assertThat(scheduler.problems()).singleElement().asString().contains("faulty is frozen");
    }
  }

  private Scheduler start(Cluster cluster) {
    Scheduler scheduler = cluster.start(dataDir, 0, this::open);
    for (String pool : new String[] {"faulty", "sound"}) {
      cluster.addPool(pool);
      cluster.send(Commands.submit(pool, "before", 1));
    }
    cluster.awaitPlacements("before", 2);
    return scheduler;
  }

  /** The real engine, whose outputs are written and then throw back into it. */
  private Engine open(String pool, Store state, Store requests, Outputs outputs) {
    Object throwing =
        Proxy.newProxyInstance(
            getClass().getClassLoader(),
            new Class<?>[] {Outputs.class},
            (proxy, method, arguments) -> {
              method.invoke(outputs, arguments);
              Object last = arguments[arguments.length - 1];
              if ((last instanceof Reply reply && "in-apply".equals(reply.getJob()))
                  || (last instanceof Placement placed && placed.getJob().equals("in-pass"))
                  || (broken && pool.equals("faulty"))) {
                throw new IllegalStateException("planted");
              }
              return null;
            });
    return Engine.open(pool, state, requests, (Outputs) throwing);
  }
}
