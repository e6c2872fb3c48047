package dev.berth.benchmarks.faults;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

class FaultRunTest {
  @Test
  void oneFaultOfEachKindLosesAndDoublesNothing(
      @TempDir(cleanup = CleanupMode.ON_SUCCESS) Path directory) throws Exception {
    FaultRun.Result result = new FaultRun(directory, 1, System.out::println).run(6, 120);

    assertThat(result.faults()).isEqualTo(6);
    assertThat(result.attempts()).isGreaterThan(120);
    assertThat(result.verdict().lost()).isEmpty();
    assertThat(result.verdict().doubled()).isEmpty();
    assertThat(result.verdict().wronglyStopped()).isEmpty();
    assertThat(result.crashes()).isZero();
  }
}
