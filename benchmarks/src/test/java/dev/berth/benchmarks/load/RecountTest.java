package dev.berth.benchmarks.load;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.berth.avro.Placement;
import dev.berth.benchmarks.core.Miscount;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The recount must be able to fail, or it shows nothing. */
class RecountTest {
  private static final Workload TWO_TASKS =
      new Workload("two", 2, List.of(new Workload.Job("j0", "ana", "q0", 40, 1, 2)), 2);

  private final Recount ledger = new Recount(2);

  @Test
  void aMissingTaskIsCaught() {
    place(1, 0, 0, 40);
    assertThatThrownBy(() -> ledger.expect(TWO_TASKS)).hasMessage("expected 2 placements, found 1");

    place(2, 1, 1, 40);
    ledger.expect(TWO_TASKS);
  }

  @Test
  void aStallIsNotTakenForAFullPool() {
    place(1, 0, 0, 40);
    assertThatThrownBy(() -> ledger.expectFull(TWO_TASKS))
        .hasMessage("j0 waits though a node has room");

    ledger.expectFull(
        new Workload("large", 2, List.of(new Workload.Job("j0", "ana", "q0", 1, 257, 2)), 2));
  }

  @Test
  void aTaskOfAnotherSizeIsCaught() {
    place(1, 0, 0, 40);
    place(2, 1, 1, 4);

    assertThatThrownBy(() -> ledger.expect(TWO_TASKS)).hasMessage("expected 80 cores, found 44");
  }

  @Test
  void anOvercommittedNodeIsCaught() {
    place(1, 0, 0, 40);

    assertThatThrownBy(() -> place(2, 1, 0, 40)).hasMessage("n0 is overcommitted");
  }

  @Test
  void anInstanceMayRunAgainOnlyAfterItsEnd() {
    place(1, 0, 0, 40);
    ledger.record(1, null);
    place(2, 0, 0, 40);
    assertThat(ledger.live()).isEqualTo(1);

    assertThatThrownBy(() -> place(3, 0, 1, 40))
        .isInstanceOf(Miscount.class)
        .hasMessageContaining("placed twice");
  }

  private void place(long attemptId, int instance, int node, int cores) {
    ledger.record(
        attemptId,
        Placement.newBuilder()
            .setPool(LoadCommands.POOL)
            .setNode(LoadCommands.node(node))
            .setIncarnation("first")
            .setAttemptId(attemptId)
            .setJob("j0")
            .setJobId(1)
            .setInstance(instance)
            .setInstances(2)
            .setUser("ana")
            .setTask(LoadCommands.job("j0", 2, cores * 1000L, 1).getTask())
            .build());
  }
}
