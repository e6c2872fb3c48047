package dev.berth.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.berth.avro.Command;
import dev.berth.avro.JobSpec;
import dev.berth.avro.Reply;
import dev.berth.avro.Submit;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** Orders of answers that a real scheduler cannot be made to give on demand. */
class OwnJobsTest {
  private final OwnJobs own = new OwnJobs("default");
  private final BerthException refusal = new BerthException("conflict", null);

  private CompletableFuture<Reply> submit() {
    JobSpec job = JobSpec.newBuilder().setName("bill").build();
    Command command =
        Command.newBuilder().setSubmit(Submit.newBuilder().setJob(job).build()).build();
    CompletableFuture<Reply> answer = new CompletableFuture<>();
    // A caller that loses interest in the answer must not change what the name means.
    own.track(command, answer).cancel(false);
    return answer;
  }

  private static Reply accepted(long jobId) {
    return Reply.newBuilder()
        .setPool("default")
        .setRequestId("r")
        .setSequence(10 * jobId)
        .setJob("bill")
        .setJobId(jobId)
        .build();
  }

  @Test
  void aSubmissionThatFailsInFlightDoesNotFallBackOnAnEarlierJob() {
    submit().complete(accepted(1));
    CompletableFuture<Reply> answer = submit();
    CompletableFuture<OwnJobs.Target> target = own.resolve("bill");
    assertThat(target).isNotDone();

    answer.completeExceptionally(refusal);
    assertThatThrownBy(target::join).hasCause(refusal);
    assertThat(own.resolve("bill")).isCompletedWithValue(new OwnJobs.Target(1L, 10, 0));
  }

  @Test
  void ofTwoSubmissionsTheAcceptedOneCounts() {
    CompletableFuture<Reply> first = submit();
    CompletableFuture<Reply> second = submit();
    CompletableFuture<OwnJobs.Target> target = own.resolve("bill");

    second.completeExceptionally(refusal);
    first.complete(accepted(2));
    assertThat(target).isCompletedWithValue(new OwnJobs.Target(2L, 20, 0));
  }

  @Test
  void aRepeatedAnswerNamesItsOwnJobAndTurnsNoStatusBack() {
    submit().complete(accepted(2));
    submit().complete(accepted(1));
    assertThat(own.resolve("bill")).isCompletedWithValue(new OwnJobs.Target(1L, 20, 0));
  }
}
