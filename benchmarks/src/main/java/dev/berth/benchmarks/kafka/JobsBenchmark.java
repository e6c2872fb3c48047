package dev.berth.benchmarks.kafka;

import dev.berth.avro.JobOutcome;
import dev.berth.avro.JobState;
import dev.berth.avro.Reply;
import dev.berth.benchmarks.core.Benchmark;
import dev.berth.benchmarks.core.Figures;
import dev.berth.benchmarks.core.Jvm;
import dev.berth.benchmarks.core.Miscount;
import dev.berth.benchmarks.core.Samples;
import dev.berth.benchmarks.load.JobQueuePeer;
import dev.berth.client.BerthClient;
import dev.berth.client.JobBuilder;
import dev.berth.kafka.Connection;
import dev.berth.kafka.Follower;
import dev.berth.kafka.Listener;
import dev.berth.kafka.Reading;
import dev.berth.worker.BerthWorker;
import dev.berth.worker.Task;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/**
 * Empty jobs from their submission until their outcomes have been read, with everything on the same
 * cores. Both sides keep running through all rounds, so the measured ones also pay for forgetting
 * ended jobs.
 */
@Command(name = "jobs", description = "Handler jobs a second, beside db-scheduler on PostgreSQL.")
public final class JobsBenchmark extends Benchmark {
  private static final int JOBS = 30_000;
  private static final int INPUT_BYTES = 100;
  private static final int WARM_UP_ROUNDS = 4;
  private static final int IDLE_JOBS = 100;
  private static final double IDLE_SECONDS = 0.1;

  @Option(names = "--slots", description = "Jobs that the worker may hold at once.")
  private int slots = 2_048;

  private final byte[] input = new byte[INPUT_BYTES];
  private final AtomicInteger handled = new AtomicInteger();
  private int submitted;

  @Override
  protected void measure(Figures report) {
    new Random(1).nextBytes(input);
    try (LocalKafka site = new LocalKafka(Map.of());
        JobQueuePeer.Running peer = JobQueuePeer.dbScheduler().start(site.newDirectory())) {
      Connection connection = site.newInstallation();
      Map<String, String> settings = new HashMap<>(site.settingsOf(connection));
      settings.put("berth.cpu", Integer.toString(slots));
      try (var unused = Side.BERTH.start(connection, site.newDirectory());
          var unusedWorker = BerthWorker.start(settings, Map.of("empty", this::handle));
          BerthClient client = BerthClient.connect(settings)) {
        measureRates(report, client, connection, peer);
        measureIdle(report, client);
      }
    }
    Miscount.expect("calls of the handler", submitted, handled.get());
  }

  private byte @Nullable [] handle(Task task) {
    handled.addAndGet(Arrays.equals(task.input(), input) ? 1 : 0);
    return null;
  }

  private CompletableFuture<Reply> submit(BerthClient client) {
    return client.submitAsync(
        JobBuilder.handler("empty").input(input).build(), "order-" + ++submitted);
  }

  private void measureRates(
      Figures report, BerthClient client, Connection connection, JobQueuePeer.Running peer) {
    int jobs = sized(JOBS);
    Samples ours = new Samples();
    Samples theirs = new Samples();
    Set<String> succeeded = ConcurrentHashMap.newKeySet();
    AtomicInteger outcomes = new AtomicInteger();
    Listener<JobOutcome> tally =
        entry -> {
          JobOutcome outcome = Objects.requireNonNull(entry.value());
          if (outcome.getState() == JobState.SUCCEEDED) {
            succeeded.add(outcome.getRequestId());
          }
          outcomes.incrementAndGet();
        };
    try (Follower reader =
        Follower.start(connection, Reading.of(connection.topics().outcomes()), tally)) {
      reader.awaitCaughtUp(Duration.ofMinutes(1));
      for (int round = -WARM_UP_ROUNDS; round < roundsOr(7); round++) {
        Jvm.collectGarbage();
        long startNs = System.nanoTime();
        List<CompletableFuture<Reply>> replies =
            Stream.generate(() -> submit(client)).limit(jobs).toList();
        Reply last =
            replies.stream()
                .map(CompletableFuture::join)
                .reduce((earlier, later) -> later)
                .orElseThrow();
        Wait.until("the outcomes", () -> outcomes.get() >= submitted);
        (round < 0 ? new Samples() : ours).add(jobs / Jvm.secondsSince(startNs));
        // The status topic trails, and must not catch up on the other side's time.
        Wait.atMost(client.follow(last, status -> {}), "the last status");
        Jvm.collectGarbage();
        (round < 0 ? new Samples() : theirs).add(jobs / peer.run(jobs, input));
      }
    }
    Miscount.expect("outcomes", submitted, outcomes.get());
    Miscount.expect("jobs that succeeded", submitted, succeeded.size());
    report.show("Berth", ours, "jobs/s");
    report.show("db-scheduler", theirs, "jobs/s");
    report.put("jobsPerSecond", ours.median());
    report.putRatio("vsDbScheduler", ours, theirs);
  }

  private void measureIdle(Figures report, BerthClient client) {
    Samples latenciesMs = new Samples();
    for (int job = 0; job < sized(IDLE_JOBS); job++) {
      Wait.seconds(IDLE_SECONDS);
      long startNs = System.nanoTime();
      JobOutcome outcome = client.outcome(submit(client).join()).join();
      latenciesMs.add(1e3 * Jvm.secondsSince(startNs));
      Miscount.check(outcome.getState() == JobState.SUCCEEDED, "a job did not succeed: " + outcome);
    }
    report.show("submission to outcome when idle", latenciesMs, "ms");
    report.put("submitToOutcomeMs", latenciesMs.median());
  }
}
