package dev.berth.benchmarks.kafka;

import dev.berth.avro.JobOutcome;
import dev.berth.avro.JobState;
import dev.berth.avro.Reply;
import dev.berth.benchmarks.core.Jvm;
import dev.berth.benchmarks.core.Miscount;
import dev.berth.client.BerthClient;
import dev.berth.client.JobBuilder;
import dev.berth.kafka.Connection;
import dev.berth.kafka.Entry;
import dev.berth.kafka.Follower;
import dev.berth.kafka.Reading;
import dev.berth.worker.BerthWorker;
import dev.berth.worker.Task;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A new installation as an application uses it: a scheduler, a worker, a client and a reader of
 * outcomes.
 */
final class JobQueue implements AutoCloseable {
  private static final byte[] INPUT = new byte[100];

  static {
    new Random(1).nextBytes(INPUT);
  }

  private final Side.Running scheduler;
  private final BerthWorker worker;
  private final BerthClient client;
  private final Follower reader;
  private final AtomicInteger handled = new AtomicInteger();
  private final AtomicInteger outcomes = new AtomicInteger();

  /** By the number in the request id. Only the reader's thread writes it. */
  private final BitSet succeeded = new BitSet();

  private int submitted;

  JobQueue(LocalKafka site, int slots) {
    Connection connection = site.newInstallation();
    Map<String, String> settings = new HashMap<>(site.settingsOf(connection));
    settings.put("berth.cpu", Integer.toString(slots));
    scheduler = Side.BERTH.start(connection, site.newDirectory());
    worker = BerthWorker.start(settings, Map.of("empty", this::handle));
    client = BerthClient.connect(settings);
    reader = Follower.start(connection, Reading.of(connection.topics().outcomes()), this::tally);
    // Every connection is then open, as the other side's are.
    run(1);
  }

  static byte[] input() {
    return INPUT.clone();
  }

  private byte @Nullable [] handle(Task task) {
    handled.addAndGet(Arrays.equals(task.input(), INPUT) ? 1 : 0);
    return null;
  }

  private void tally(Entry<JobOutcome> entry) {
    JobOutcome outcome = Objects.requireNonNull(entry.value());
    succeeded.set(
        Integer.parseInt(outcome.getRequestId()), outcome.getState() == JobState.SUCCEEDED);
    outcomes.incrementAndGet();
  }

  private CompletableFuture<Reply> submit() {
    return client.submitAsync(
        JobBuilder.handler("empty").input(INPUT).build(), Integer.toString(++submitted));
  }

  /** Returns the seconds until all have their reply and their outcome. */
  double run(int jobs) {
    long startNs = System.nanoTime();
    Stream.generate(this::submit).limit(jobs).toList().forEach(CompletableFuture::join);
    Wait.until("the outcomes", () -> outcomes.get() >= submitted);
    double seconds = Jvm.secondsSince(startNs);
    // The status topic trails by up to a second, and must not catch up on the other side's time.
    Wait.seconds(jobs > 1 ? 1.5 : 0);
    return seconds;
  }

  /** Returns the seconds until the client has the outcome. */
  double runOne() {
    long startNs = System.nanoTime();
    client.outcome(submit().join()).join();
    return Jvm.secondsSince(startNs);
  }

  @Override
  public void close() {
    Wait.until("the outcomes", () -> outcomes.get() >= submitted);
    reader.close();
    client.close();
    worker.close();
    scheduler.close();
    Miscount.expect("calls of the handler", submitted, handled.get());
    Miscount.expect("outcomes", submitted, outcomes.get());
    Miscount.expect("jobs that succeeded", submitted, succeeded.cardinality());
  }
}
