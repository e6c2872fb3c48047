package dev.berth.client;

import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.avro.JobStatus;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class JobCallbackTest {
  private final List<Long> seen = new ArrayList<>();
  private final JobCallback callback = new JobCallback(this::hear, Runnable::run);

  @Test
  void ofWhatComesDuringACallOnlyTheNewestIsKept() {
    callback.offer(status(1, null));

    assertThat(seen).containsExactly(1L, 4L);
    assertThat(callback.ended).isCompleted();
  }

  private void hear(JobStatus status) {
    seen.add(status.getStarts());
    if (status.getStarts() == 1) {
      callback.offer(status(2, null));
      callback.offer(status(3, null));
      callback.offer(status(4, 9L));
    }
  }

  private static JobStatus status(long starts, Long endedMs) {
    JobStatus status = new JobStatus();
    status.setStarts(starts);
    status.setEndedMs(endedMs);
    return status;
  }
}
