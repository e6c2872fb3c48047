package dev.berth.simulator.trace;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.berth.avro.QueueOrder;
import dev.berth.simulator.trace.WorkloadLog.Job;
import java.io.IOException;
import java.io.StringWriter;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ReplayTest {
  /** Job 2 needs the whole machine. Job 3 would delay it by its limit, and job 4 would not. */
  private static final WorkloadLog BACKFILL =
      new WorkloadLog(
          5,
          List.of(
              new Job(1, 1000, 100, 100, 3, 1),
              new Job(2, 1010, 50, 60, 5, 2),
              new Job(3, 1020, 5, 500, 2, 3),
              new Job(4, 1030, 40, 70, 2, 4),
              new Job(5, 1150, 10, 10, 3, 5)),
          0);

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 3, 5, 8})
  void backfillsByLimitsAndNotByRunTimes(int nodeCpus) throws IOException {
    Machine machine = nodeCpus == 0 ? Machine.oneNode(5) : Machine.ofNodes(5, nodeCpus);
    Schedule schedule = Replay.run(BACKFILL, machine, QueueOrder.FIFO, started -> {});

    StringWriter csv = new StringWriter();
    schedule.writeCsv(csv);
    assertThat(csv.toString()).isEqualTo("job,start\n1,1000\n2,1100\n3,1150\n4,1030\n5,1150\n");
  }

  @Test
  void measuresTheSchedule() {
    Schedule schedule = Replay.run(BACKFILL, Machine.oneNode(5), QueueOrder.FIFO, started -> {});

    assertThat(schedule.boundedSlowdown()).isCloseTo((1 + 2.8 + 13.5 + 1 + 1) / 5, within(1e-9));
    assertThat(schedule.meanWaitSeconds()).isEqualTo(44);
    assertThat(schedule.longestWaitSeconds()).isEqualTo(130);
    assertThat(schedule.utilisationPercent()).isCloseTo(100.0 * 670 / 800, within(1e-9));
  }

  @Test
  void refusesNodesSoSmallThatAGangWouldPassItsLimit() {
    assertThatThrownBy(() -> Machine.ofNodes(4096, 4)).hasMessageContaining("nodes of 5 or more");
  }
}
