package dev.berth.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.avro.Action;
import dev.berth.avro.Outcome;
import dev.berth.avro.UpdateState;
import org.junit.jupiter.api.Test;

class RollbackRouteTest {
  private final Bench bench = new Bench();

  private String route() {
    return bench.engine.job("web").getSpec().getExpose().getPort();
  }

  private void takeOver(long attemptId) {
    bench.beat("n1", Bench.running(attemptId));
    bench.beat("n1", Bench.ended(attemptId - 1, Outcome.STOPPED, 0));
  }

  @Test
  void theRouteKeepsThePortThatRunsUntilTheRollbackIsThrough() {
    String web =
        "{name: web, type: service, command: serve, ports: %s, expose: {host: a.test, port: %s}, update: {surge: 1, watch: 0s}}";
    bench.join("n1", 4);
    bench.apply(web.formatted("[old, new]", "old"));
    bench.beat("n1", Bench.running(1));
    bench.apply(web.formatted("[new]", "new"));
    takeOver(2);

    bench.send(bench.changing("web", Action.ROLLBACK, null));
    assertThat(route()).isEqualTo("new");

    takeOver(3);
    assertThat(bench.engine.job("web").getUpdate().getState()).isEqualTo(UpdateState.ROLLED_BACK);
    assertThat(route()).isEqualTo("old");
  }
}
