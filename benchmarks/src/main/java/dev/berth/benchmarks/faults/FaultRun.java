package dev.berth.benchmarks.faults;

import dev.berth.avro.Heartbeat;
import dev.berth.avro.JobSpec;
import dev.berth.avro.JobType;
import dev.berth.benchmarks.core.Jvm;
import dev.berth.benchmarks.core.Samples;
import dev.berth.benchmarks.faults.Part.Kind;
import dev.berth.kafka.Connection;
import dev.berth.kafka.Listener;
import dev.berth.kafka.Reading;
import dev.berth.kafka.Requester;
import dev.berth.kafka.TopicReader;
import dev.berth.schemas.wire.Topic;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalTime;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.apache.avro.specific.SpecificRecord;

/**
 * Strikes a cluster in rounds while jobs keep coming, heals it after each, and then judges what
 * happened. The seed fixes the jobs, victims and delays; the processes' own timing is not
 * repeatable.
 */
final class FaultRun {
  private static final long SETTLE_SECONDS = 90;

  /** How long services have to be running once every batch job has ended. */
  private static final long SERVICE_SECONDS = 30;

  private static final long PAST_TIMEOUT_MS = FaultWorkload.NODE_TIMEOUT_MS + 5_000;

  private record Blow(Kind kind, boolean kills) {}

  /** Blows that fall together, and the least time until they are undone. */
  private record Round(long lastsMs, List<Blow> blows) {}

  private static final Round TAKEOVER = new Round(0, List.of(kill(Kind.SCHEDULER)));

  /** The first three rounds have every kind of fault. The long ones lose a node. */
  private static final List<Round> ROUNDS =
      List.of(
          TAKEOVER,
          new Round(3_000, List.of(kill(Kind.AGENT), freeze(Kind.SCHEDULER), kill(Kind.REGISTRY))),
          new Round(0, List.of(freeze(Kind.AGENT), kill(Kind.BROKER))),
          new Round(PAST_TIMEOUT_MS, List.of(freeze(Kind.AGENT), kill(Kind.REGISTRY))),
          TAKEOVER,
          new Round(
              PAST_TIMEOUT_MS,
              List.of(kill(Kind.AGENT), kill(Kind.SCHEDULER), kill(Kind.REGISTRY))));

  /**
   * What a run found.
   *
   * @param cutShort attempts that did not simply succeed, rightly or wrongly
   * @param crashes parts that ended by themselves
   */
  record Result(
      int faults,
      Verdict verdict,
      Samples takeoverSeconds,
      int attempts,
      long cutShort,
      int nodesLost,
      int crashes) {}

  private final Path directory;
  private final Random random;
  private final Consumer<String> progress;
  private final ProcessCluster cluster;
  private final List<Fault> faults = new ArrayList<>();
  private final Samples takeoverSeconds = new Samples();

  FaultRun(Path directory, long seed, Consumer<String> progress) {
    this.directory = directory;
    this.random = new Random(seed);
    this.progress = progress;
    this.cluster = new ProcessCluster(directory);
  }

  private static Blow kill(Kind kind) {
    return new Blow(kind, true);
  }

  private static Blow freeze(Kind kind) {
    return new Blow(kind, false);
  }

  Result run(int leastFaults, int tasks) throws IOException, InterruptedException {
    List<Round> rounds = new ArrayList<>();
    for (int blows = 0;
        blows < leastFaults;
        blows += rounds.get(rounds.size() - 1).blows().size()) {
      rounds.add(ROUNDS.get(rounds.size() % ROUNDS.size()));
    }
    Files.createFile(directory.resolve(FaultWorkload.LEDGER));
    try {
      say("starting the cluster in " + directory);
      cluster.start();
      try (Requester requester = Requester.open(cluster.connection())) {
        FaultWorkload workload = new FaultWorkload(requester, directory, random);
        workload.configurePools();
        workload.submitServices();
        settle(workload.awaitAccepted());
        for (int i = 0; i < rounds.size(); i++) {
          strike(
              rounds.get(i), workload, tasks * i / rounds.size(), tasks * (i + 1) / rounds.size());
        }
        say("the faults are over");
        return settle(workload.awaitAccepted());
      }
    } finally {
      cluster.stop();
    }
  }

  /** Jobs come before the blows, so that some are in mid-launch, and also while they last. */
  private void strike(Round round, FaultWorkload workload, int fromTasks, int toTasks)
      throws IOException, InterruptedException {
    workload.submitUpTo(fromTasks + (toTasks - fromTasks) / 3);
    workload.awaitEveryPool();
    Thread.sleep(random.nextInt(1_000));
    workload.submitUpTo(fromTasks + (toTasks - fromTasks) * 2 / 3);
    Thread.sleep(random.nextInt(150));

    long fromMs = System.currentTimeMillis();
    long fromNs = System.nanoTime();
    List<Fault> struck = new ArrayList<>();
    for (Blow blow : round.blows()) {
      List<Part> parts = cluster.all(blow.kind());
      Part victim = parts.get(random.nextInt(parts.size()));
      if (blow.kills()) {
        victim.kill();
      } else {
        victim.freeze();
      }
      struck.add(new Fault(blow.kind(), victim.name(), blow.kills(), fromMs, fromMs));
    }
    say(
        struck.stream()
            .map(fault -> (fault.killed() ? "kill -9 " : "SIGSTOP ") + fault.part())
            .collect(Collectors.joining(", ")));
    workload.submitUpTo(toTasks);
    if (round.equals(TAKEOVER)) {
      workload.awaitPlacingInEveryPool();
      double seconds = Jvm.secondsSince(fromNs);
      takeoverSeconds.add(seconds);
      say("every pool places again after %.1f s".formatted(seconds));
    }
    Thread.sleep(round.lastsMs());
    cluster.heal();
    long toMs = System.currentTimeMillis();
    struck.forEach(
        fault -> faults.add(new Fault(fault.kind(), fault.part(), fault.killed(), fromMs, toMs)));
  }

  /** Judges the run once nothing is outstanding, or at a deadline with whatever still is. */
  private Result settle(List<JobSpec> jobs) throws IOException, InterruptedException {
    long fromNs = System.nanoTime();
    long busyNs = fromNs;
    while (true) {
      cluster.heal();
      FaultHistory history = read();
      Verdict verdict = Verdict.of(jobs, history, faults);
      boolean ended =
          jobs.stream()
              .filter(job -> job.getType() == JobType.BATCH)
              .allMatch(job -> history.jobEnds.containsKey(job.getName()));
      if (!ended) {
        busyNs = System.nanoTime();
      }
      if ((ended && verdict.lost().isEmpty())
          || Jvm.secondsSince(busyNs) > SERVICE_SECONDS
          || Jvm.secondsSince(fromNs) > SETTLE_SECONDS) {
        long cutShort =
            history.attempts.values().stream()
                .filter(attempt -> attempt.end != null && !attempt.succeeded())
                .count();
        return new Result(
            faults.size(),
            verdict,
            takeoverSeconds,
            history.attempts.size(),
            cutShort,
            history.nodesLost,
            cluster.crashes());
      }
      Thread.sleep(500);
    }
  }

  /** The ledger comes first, so that the event log knows every attempt in it. */
  private FaultHistory read() throws IOException {
    FaultHistory history = new FaultHistory();
    String ledger = Files.readString(directory.resolve(FaultWorkload.LEDGER));
    ledger.substring(0, ledger.lastIndexOf('\n') + 1).lines().forEach(history::addLedgerLine);
    Connection connection = cluster.connection();
    readAll(
        connection.topics().events(),
        entry -> {
          if (entry.value() != null) {
            String pool = entry.value().getPool();
            entry.value().getEvents().forEach(event -> history.addEvent(pool, event));
          }
        });
    readAll(
        connection.topics().heartbeats(),
        entry -> {
          Heartbeat heartbeat = entry.value() == null ? null : entry.value().getHeartbeat();
          if (heartbeat != null) {
            history.addHeartbeat(entry.key(), heartbeat.getNode(), entry.timestampMs());
          }
        });
    return history;
  }

  private <T extends SpecificRecord> void readAll(Topic<T> topic, Listener<T> listener) {
    try (TopicReader<T> reader =
        new TopicReader<>(cluster.connection(), Reading.of(topic), listener)) {
      reader.readToEnd();
    }
  }

  private void say(String line) {
    progress.accept("%tT %s".formatted(LocalTime.now(ZoneId.systemDefault()), line));
  }
}
