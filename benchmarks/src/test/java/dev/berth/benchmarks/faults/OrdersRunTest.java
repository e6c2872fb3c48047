package dev.berth.benchmarks.faults;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class OrdersRunTest {
  @Test
  void everyOrderHasOneOutcomeThoughEachPartIsKilled(@TempDir Path directory) throws Exception {
    OrdersRun.Result result = new OrdersRun(directory).run(1_200, 1);

    assertThat(result)
        .matches(OrdersRun.Result::isClean)
        .returns(3, OrdersRun.Result::kills)
        .returns(1_200, OrdersRun.Result::orders);
  }
}
