package dev.berth.benchmarks.faults;

import dev.berth.avro.Command;
import dev.berth.avro.ConfigurePool;
import dev.berth.avro.Explanation;
import dev.berth.avro.JobSpec;
import dev.berth.avro.JobType;
import dev.berth.avro.OnDisconnect;
import dev.berth.avro.PlacementPolicy;
import dev.berth.avro.PoolSpec;
import dev.berth.avro.Reply;
import dev.berth.avro.Submit;
import dev.berth.avro.TaskSpec;
import dev.berth.avro.Why;
import dev.berth.benchmarks.core.Miscount;
import dev.berth.kafka.Requester;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;

/** The jobs of the fault run. Their tasks write what happens to them into one file, the ledger. */
final class FaultWorkload {
  static final long NODE_TIMEOUT_MS = 10_000;
  static final String LEDGER = "ledger";

  private static final Duration PATIENCE = Duration.ofMinutes(3);
  private static final int JOB_INSTANCES = 10;
  private static final int SERVICE_INSTANCES = 3;
  private static final int LONGEST_TASK_SECONDS = 5;

  /** An instance that must never have two copies holds a lock for as long as it lives. */
  private static final String SCRIPT =
      """
      note() { echo "$1 $POOL $BERTH_ATTEMPT $BERTH_JOB $BERTH_INSTANCE" >>ledger; }
      trap 'note terminated; exit 143' TERM
      note started
      if [ -n "$ALONE" ]; then
        exec 9>>"$BERTH_JOB.$BERTH_INSTANCE.lock"
        command -v flock >/dev/null || exit 1
        flock -n 9 || [ $? != 1 ] || note overlapped
      fi
      sleep "$SLEEP.$BERTH_INSTANCE" && note done
      """;

  private static final long PROBE_EVERY_MS = 20;
  private static final long ONE_CPU = 1_000;

  private final Requester requester;
  private final Path directory;
  private final Random random;
  private final List<JobSpec> jobs = new ArrayList<>();
  private final List<CompletableFuture<Reply>> replies = new ArrayList<>();
  private int tasks;

  FaultWorkload(Requester requester, Path directory, Random random) {
    this.requester = requester;
    this.directory = directory;
    this.random = random;
  }

  void configurePools() {
    PoolSpec spec =
        PoolSpec.newBuilder()
            .setNodeTimeoutMs(NODE_TIMEOUT_MS)
            .setPlacement(PlacementPolicy.SPREAD)
            .build();
    for (String pool : ProcessCluster.POOLS) {
      replies.add(ask(pool, Command.newBuilder().setConfigure(new ConfigurePool(spec))));
    }
    awaitAccepted();
  }

  /** These run from beginning to end, so that every fault has something to harm. */
  void submitServices() {
    for (String pool : ProcessCluster.POOLS) {
      for (OnDisconnect policy : List.of(OnDisconnect.KEEP, OnDisconnect.STOP)) {
        submit(pool, JobType.SERVICE, SERVICE_INSTANCES, policy, 3_600, ONE_CPU);
      }
    }
  }

  /** Submits batch jobs until they have this many tasks in all. It waits for no answer. */
  void submitUpTo(int total) {
    while (tasks < total) {
      int instances = Math.min(JOB_INSTANCES, total - tasks);
      tasks += instances;
      submit(
          ProcessCluster.POOLS.get(random.nextInt(ProcessCluster.POOLS.size())),
          JobType.BATCH,
          instances,
          random.nextInt(4) == 0 ? OnDisconnect.STOP : OnDisconnect.KEEP,
          random.nextInt(LONGEST_TASK_SECONDS),
          ONE_CPU);
    }
  }

  /** Returns once every pool has committed the answer to a new command. */
  void awaitEveryPool() {
    ProcessCluster.POOLS.stream()
        .map(pool -> ask(pool, Command.newBuilder().setWhy(new Why(firstJobOf(pool), null))))
        .toList()
        .forEach(CompletableFuture::join);
  }

  /** Returns once every pool has placed a new job. */
  void awaitPlacingInEveryPool() throws InterruptedException {
    int first = jobs.size();
    // They need no CPU, so that they do not wait for room.
    ProcessCluster.POOLS.forEach(pool -> submit(pool, JobType.BATCH, 1, OnDisconnect.KEEP, 0, 0));
    for (int i = 0; i < ProcessCluster.POOLS.size(); i++) {
      Command.Builder why =
          Command.newBuilder().setWhy(new Why(jobs.get(first + i).getName(), null));
      Explanation answer = ask(ProcessCluster.POOLS.get(i), why).join().getExplanation();
      while (answer == null || answer.getReason() != null) {
        Thread.sleep(PROBE_EVERY_MS);
        answer =
            ask(ProcessCluster.POOLS.get(i), Command.newBuilder().setWhy(why.getWhy()))
                .join()
                .getExplanation();
      }
    }
  }

  /** Waits for every answer. Nothing here deserves a rejection. */
  List<JobSpec> awaitAccepted() {
    for (CompletableFuture<Reply> answer : replies) {
      Reply reply = answer.join();
      Miscount.check(
          reply.getRejection() == null, "a command was refused: " + reply.getRejection());
    }
    return List.copyOf(jobs);
  }

  private String firstJobOf(String pool) {
    return jobs.stream()
        .map(JobSpec::getName)
        .filter(name -> name.startsWith(pool + "-"))
        .findFirst()
        .orElseThrow();
  }

  private void submit(
      String pool, JobType type, int instances, OnDisconnect policy, int seconds, long cpu) {
    String alone = policy == OnDisconnect.STOP ? "yes" : "";
    TaskSpec task =
        TaskSpec.newBuilder()
            .setCommand(SCRIPT)
            .setResources(Map.of("cpu", cpu))
            .setWorkdir(directory.toString())
            .setEnv(Map.of("POOL", pool, "ALONE", alone, "SLEEP", String.valueOf(seconds)))
            .setStopGraceMs(1_000)
            .setOnDisconnect(policy)
            .build();
    JobSpec job =
        JobSpec.newBuilder()
            .setName(pool + "-job" + jobs.size())
            .setType(type)
            .setInstances(instances)
            .setTask(task)
            .build();
    jobs.add(job);
    replies.add(ask(pool, Command.newBuilder().setSubmit(new Submit(job, false, null))));
  }

  private CompletableFuture<Reply> ask(String pool, Command.Builder command) {
    command.setPool(pool).setCaller("faults").setRequestId(UUID.randomUUID().toString());
    return requester.ask(command.build(), PATIENCE);
  }
}
