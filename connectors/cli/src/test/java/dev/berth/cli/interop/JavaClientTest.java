package dev.berth.cli.interop;

import static dev.berth.cli.interop.Jobs.PATIENCE;
import static dev.berth.cli.interop.Jobs.awaitEnd;
import static dev.berth.cli.interop.Jobs.job;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.berth.avro.Action;
import dev.berth.avro.ChangeJob;
import dev.berth.avro.Command;
import dev.berth.avro.JobSpec;
import dev.berth.avro.JobState;
import dev.berth.avro.JobStatus;
import dev.berth.avro.JobType;
import dev.berth.avro.RejectionCode;
import dev.berth.avro.Reply;
import dev.berth.avro.Submit;
import dev.berth.cli.testing.Dev;
import dev.berth.client.BerthClient;
import dev.berth.client.BerthException;
import dev.berth.client.RejectedException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class JavaClientTest {
  private static BerthClient client;

  @BeforeAll
  static void open() {
    client = connect();
  }

  @AfterAll
  static void close() {
    client.close();
  }

  private static BerthClient connect() {
    return BerthClient.connect(Dev.shared().kafka(), Dev.shared().registry());
  }

  @Test
  void followsAJobToItsEnd() {
    Reply accepted = client.submit(job("", "test $BERTH_INSTANCE != 1").setInstances(3).build());

    JobStatus ended = awaitEnd(client, accepted.getJob());

    assertThat(ended.getState()).isEqualTo(JobState.FAILED);
    assertThat(ended.getFailedIds()).isEqualTo("1");
    assertThat(ended.getSpec().getUser()).isEqualTo(System.getProperty("user.name"));
  }

  @Test
  void aNameUsedAgainNeverShowsTheOldJobsEnd() {
    for (int round = 0; round < 3; round++) {
      Reply accepted = client.submit(job("java-again", "true").build());

      assertThat(awaitEnd(client, "java-again").getJobId()).isEqualTo(accepted.getJobId());
    }
  }

  @Test
  void aRepeatedRequestIsNeverToldOfALaterJobWithItsName() {
    Command first = submission(job("java-bill", "false").build());
    first.setRequestId("java-bill-once");
    Reply failed = client.send(first);
    awaitEnd(client, "java-bill");

    try (BerthClient other = connect();
        BerthClient restarted = connect()) {
      other.submit(job("java-bill", "true").build());
      assertThat(awaitEnd(other, "java-bill").getState()).isEqualTo(JobState.SUCCEEDED);
      restarted.send(first);
      for (BerthClient caller : List.of(client, restarted)) {
        assertThat(awaitEnd(caller, "java-bill"))
            .returns(failed.getJobId(), JobStatus::getJobId)
            .returns(JobState.FAILED, JobStatus::getState);
      }

      other.submit(job("java-bill", "true").build());
      awaitEnd(other, "java-bill");
      assertThat(other.follow(failed, status -> {}))
          .succeedsWithin(PATIENCE)
          .returns(failed.getJobId(), JobStatus::getJobId);

      // Like a job whose status has been compacted away.
      Reply gone = Reply.newBuilder(failed).setJobId(failed.getJobId() + 1_000_000).build();
      assertThat(other.follow(gone, status -> {}))
          .failsWithin(PATIENCE)
          .withThrowableThat()
          .withMessageContaining("its name java-bill was used again");
    }
  }

  @Test
  void followingWaitsForCommandsInFlight() {
    for (String command : List.of("true", "false")) {
      CompletableFuture<Reply> sent =
          client.sendAsync(submission(job("java-async", command).build()));
      assertThat(awaitEnd(client, "java-async").getJobId()).isEqualTo(sent.join().getJobId());
    }

    ChangeJob retry = ChangeJob.newBuilder().setJob("java-async").setAction(Action.RETRY).build();
    var unused = client.sendAsync(client.command().setChange(retry).build());
    assertThat(awaitEnd(client, "java-async").getStarts()).isEqualTo(2);
  }

  @Test
  void aSlowFollowerDelaysNoOtherAndStillGetsTheLastStatus() {
    CompletableFuture<Void> called = new CompletableFuture<>();
    CompletableFuture<Void> released = new CompletableFuture<>();
    List<JobState> seen = new CopyOnWriteArrayList<>();
    CompletableFuture<JobStatus> slow =
        client.follow(
            client.submit(job("java-slow", "sleep 600").build()),
            status -> {
              called.complete(null);
              released.join();
              seen.add(status.getState());
            });
    try {
      assertThat(called).succeedsWithin(PATIENCE);
      client.cancel("java-slow");
      assertThat(awaitEnd(client, "java-slow").getState()).isEqualTo(JobState.CANCELLED);
      assertThat(slow).isNotDone();
    } finally {
      released.complete(null);
    }
    assertThat(slow).succeedsWithin(PATIENCE);
    // The other follower may have had the end first, so JobCallbackTest counts the calls.
    assertThat(seen).endsWith(JobState.CANCELLED).containsOnlyOnce(JobState.CANCELLED);
  }

  private static Command submission(JobSpec job) {
    return client.command().setSubmit(Submit.newBuilder().setJob(job).build()).build();
  }

  @Test
  void updatesAndCancelsAService() {
    JobSpec.Builder service = job("java-service", "sleep 600").setType(JobType.SERVICE);
    AtomicInteger running = new AtomicInteger();
    client.submit(service.build());
    CompletableFuture<JobStatus> ended =
        client.follow("java-service", status -> running.set(status.getRunning()));
    await().atMost(PATIENCE).until(() -> running.get() == 1);

    client.update(service.setInstances(2).build());
    await().atMost(PATIENCE).until(() -> running.get() == 2);
    client.cancel("java-service");

    assertThat(ended).succeedsWithin(PATIENCE).returns(JobState.CANCELLED, JobStatus::getState);
  }

  @Test
  void aRepeatedRequestIdGetsTheFirstAnswer() {
    Submit submit = Submit.newBuilder().setJob(job("", "true").build()).build();
    Command command = client.command().setRequestId("java-repeat").setSubmit(submit).build();

    assertThat(client.send(command).getJobId()).isEqualTo(client.send(command).getJobId());
  }

  @Test
  void refusalsCarryTheirCode() {
    assertRefused(() -> client.submit(job("no spaces", "true").build()), RejectionCode.INVALID);
    assertRefused(
        () -> client.submit(job("big", "x".repeat(1 << 20)).build()), RejectionCode.LIMIT);
    assertRefused(() -> client.cancel("java-nobody"), RejectionCode.UNKNOWN_JOB);
    assertThatThrownBy(() -> awaitEnd(client, "java-nobody"))
        .hasCauseInstanceOf(RejectedException.class)
        .hasMessageEndingWith("unknown-job: pool default has no job named java-nobody");
  }

  @Test
  void closingFailsWhatIsAwaitedAndWhatComesLater() {
    client.submit(job("java-left", "sleep 600").build());
    BerthClient other = connect();
    CompletableFuture<JobStatus> ended = other.follow("java-left", status -> {});

    other.close();

    assertThat(ended)
        .failsWithin(PATIENCE)
        .withThrowableThat()
        .withCauseInstanceOf(BerthException.class);
    assertThatThrownBy(() -> other.cancel("java-left")).isExactlyInstanceOf(BerthException.class);
    client.cancel("java-left");
  }

  private static void assertRefused(Runnable request, RejectionCode code) {
    assertThatThrownBy(request::run)
        .isInstanceOfSatisfying(
            RejectedException.class,
            refused -> assertThat(refused.rejection().getCode()).isEqualTo(code));
  }
}
