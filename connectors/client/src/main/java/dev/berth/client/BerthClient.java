package dev.berth.client;

import dev.berth.avro.Action;
import dev.berth.avro.ChangeJob;
import dev.berth.avro.Command;
import dev.berth.avro.JobOutcome;
import dev.berth.avro.JobSpec;
import dev.berth.avro.JobStatus;
import dev.berth.avro.Reply;
import dev.berth.avro.Status;
import dev.berth.avro.TaskSpec;
import dev.berth.avro.TaskStatus;
import dev.berth.avro.UpdateJob;
import dev.berth.kafka.Futures;
import dev.berth.kafka.Reading;
import dev.berth.kafka.Requester;
import dev.berth.kafka.Transport;
import dev.berth.schemas.SetupException;
import dev.berth.schemas.host.RelayThreads;
import dev.berth.schemas.spec.Durations;
import dev.berth.schemas.spec.Names;
import dev.berth.schemas.spec.Refusal;
import dev.berth.schemas.spec.Specs;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Posts jobs to one pool through Kafka, and follows them. One client serves any number of threads,
 * and keeps nothing of the pool's other jobs.
 *
 * <pre>{@code
 * try (BerthClient berth = BerthClient.connect("kafka:9092", "http://registry:8081")) {
 *   Reply reply = berth.submit(JobBuilder.handler("resize").input(image).build(), "order-9");
 *   JobOutcome outcome = berth.outcome(reply).join();
 * }
 * }</pre>
 *
 * <p>A refused command is a {@link RejectedException}, and any other failure a {@link
 * BerthException}.
 */
public final class BerthClient implements AutoCloseable {
  /** The outcome of a job that is older may have passed the topic's retention. */
  private static final long OLD_JOB_MS = 3_600_000;

  private final String pool;
  private final String caller;
  private final Duration timeout;
  private final Transport transport;
  private final Requester requester;
  private final OwnJobs own;
  private final Feed<Status> statuses;
  private final Feed<JobOutcome> outcomes;

  /** Runs callers' continuations, so that one that blocks holds up no other answer. */
  private final Executor callbacks = new RelayThreads("berth-client");

  private BerthClient(Map<String, String> settings) {
    pool = settings.getOrDefault("berth.pool", "default");
    Names.check("berth.pool", pool);
    caller = settings.getOrDefault("berth.caller", System.getProperty("user.name", ""));
    timeout = Duration.ofMillis(Durations.parseMs(settings.getOrDefault("berth.timeout", "60s")));
    String producer = settings.get("berth.producer");
    transport = Transport.open(settings, producer == null ? null : producer.strip());
    requester = Requester.open(transport);
    own = new OwnJobs(pool);
    statuses =
        new Feed<>(
            transport, Reading.of(transport.topics().status()).partitionOfPool(pool), callbacks);
    outcomes = new Feed<>(transport, Reading.of(transport.topics().outcomes()), callbacks);
  }

  /** Connects to the pool {@code default}, without credentials. */
  public static BerthClient connect(String bootstrapServers, String registryUrl) {
    return connect(
        Map.of("bootstrap.servers", bootstrapServers, "schema.registry.url", registryUrl));
  }

  /**
   * Connects with settings. {@code bootstrap.servers} and {@code schema.registry.url} are required.
   * Berth's own are {@code berth.producer} (the application's name, for a topic of its own), {@code
   * berth.pool} ({@code default}), {@code berth.prefix} ({@code berth}), {@code berth.caller} (the
   * JVM's user) and {@code berth.timeout} for each answer ({@code 60s}). Any other goes to Kafka or
   * the registry.
   */
  public static BerthClient connect(Map<String, String> settings) {
    try {
      return new BerthClient(settings);
    } catch (SetupException | Refusal e) {
      throw new BerthException(e.getMessage(), e);
    }
  }

  /**
   * Submits a job, and returns once it is accepted. The reply names it even if the spec does not.
   */
  public Reply submit(JobSpec job) {
    return submit(job, "");
  }

  /** Submits a job once, however often and from whichever process this is called with the id. */
  public Reply submit(JobSpec job, String requestId) {
    return translating(() -> Futures.join(submitAsync(job, requestId)));
  }

  /** Like {@link #submit(JobSpec, String)}, but does not wait. */
  public CompletableFuture<Reply> submitAsync(JobSpec job, String requestId) {
    Command command = JobBuilder.submission(pool, job, requestId);
    command.setCaller(caller);
    return sendAsync(command);
  }

  /** Begins to move the live job of this name to a new spec. */
  public Reply update(JobSpec job) {
    return send(command().setUpdate(UpdateJob.newBuilder().setJob(job).build()).build());
  }

  /** Cancels a job. It ends once its tasks have stopped. */
  public Reply cancel(String job) {
    ChangeJob change = ChangeJob.newBuilder().setJob(job).setAction(Action.CANCEL).build();
    return send(command().setChange(change).build());
  }

  /** A command for {@link #send}, with this client's pool and caller filled in. */
  public Command.Builder command() {
    return Command.newBuilder().setPool(pool).setCaller(caller);
  }

  /**
   * Sends any command and waits for its answer. Give it a request id of your own to make sending it
   * again harmless, even from another process.
   */
  public Reply send(Command command) {
    return translating(() -> Futures.join(sendAsync(command)));
  }

  /** Like {@link #send}, but does not wait, so that many commands can be in flight. */
  public CompletableFuture<Reply> sendAsync(Command command) {
    try {
      return own.track(
          command,
          translating(() -> requester.ask(command, timeout))
              .handleAsync(BerthClient::accept, callbacks));
    } catch (BerthException e) {
      return CompletableFuture.failedFuture(e);
    }
  }

  /**
   * How the very job that a reply is about ends, or has ended, for as long as the outcomes topic
   * keeps that. It waits through any outage. Cancel the future to stop waiting.
   */
  public CompletableFuture<JobOutcome> outcome(Reply reply) {
    if (!isAboutAJob(reply)) {
      return notAboutAJob();
    }
    OutcomeWatch watch = new OutcomeWatch(outcomes, reply, own, callbacks);
    outcomes.add(watch, reply.getSubmittedMs());
    var unused = watch.outcome.whenComplete((outcome, failure) -> outcomes.remove(watch));
    if (System.currentTimeMillis() - reply.getSubmittedMs() > OLD_JOB_MS) {
      CompletableFuture<JobStatus> ended = follow(reply, status -> {});
      var unusedLook =
          ended.whenComplete(
              (status, failure) -> {
                // Any other failure says nothing about the job.
                if (failure == null || failure.getCause() == null) {
                  watch.lookLast(status == null ? null : status.getEndedMs());
                }
              });
      var unusedStop = watch.outcome.whenComplete((outcome, failure) -> ended.cancel(false));
    }
    return watch.outcome;
  }

  /** The result of each instance that left one, once the job has ended. */
  public CompletableFuture<SortedMap<Integer, byte[]>> results(Reply reply) {
    return outcome(reply)
        .thenApplyAsync(ended -> translating(new JobParts(transport, reply)::results), callbacks);
  }

  /** The job's instances as they are now, but for those that have never been placed. */
  public List<TaskStatus> instances(Reply reply) {
    status(reply);
    return translating(new JobParts(transport, reply)::instances);
  }

  /** The job's status now, and no older than any reply or outcome that this client has had. */
  public JobStatus status(Reply reply) {
    CompletableFuture<JobStatus> first = new CompletableFuture<>();
    CompletableFuture<JobStatus> following = follow(reply, first::complete);
    var unused =
        following.exceptionally(
            failure -> {
              first.completeExceptionally(failure);
              return null;
            });
    try {
      JobStatus status =
          translating(
              () ->
                  Futures.join(
                      first.completeOnTimeout(null, timeout.toMillis(), TimeUnit.MILLISECONDS)));
      if (status == null) {
        throw new BerthException(
            "no status of "
                + reply.getJob()
                + " in "
                + timeout.toMillis()
                + " ms; check Kafka and the scheduler",
            null);
      }
      return status;
    } finally {
      following.cancel(false);
    }
  }

  /** What an instance's last attempt wrote, once the job has ended. A handler writes nothing. */
  public CompletableFuture<TaskOutput> output(Reply reply, int instance) {
    return outcome(reply)
        .thenApplyAsync(
            ended -> {
              TaskSpec spec = Specs.taskOf(status(reply).getSpec(), instance);
              Long attemptId =
                  translating(new JobParts(transport, reply)::instances).stream()
                      .filter(task -> task.getInstance() == instance && spec.getHandler() == null)
                      .findFirst()
                      .map(TaskStatus::getAttemptId)
                      .orElse(null);
              return attemptId == null
                  ? new TaskOutput("", "", true)
                  : translating(() -> new JobParts(transport, reply).output(attemptId, timeout));
            },
            callbacks);
  }

  /**
   * Follows a job until it ends, through any outage. What it shows is never older than the commands
   * that this client has had answered. Cancel the future to stop following.
   *
   * <p>The name means the job that this client's last accepted command of that name acted on, and
   * otherwise whichever has it. Commands for it that are still in flight are waited for, and if a
   * submission among them fails, so does this. It never goes on to a later job of the same name.
   *
   * @param onChange gets the status now and after each change, the last included. Quick changes
   *     arrive as one. Calls come one at a time, and a slow one delays only this follow
   * @return the status of the ended job, however it ended
   */
  public CompletableFuture<JobStatus> follow(String job, Consumer<JobStatus> onChange) {
    return follow(job, own.resolve(job), onChange);
  }

  /**
   * Follows the very job that a reply is about, whatever has been sent since and by whom. If its
   * name has passed on and its last status is gone, this fails with a {@link BerthException}.
   */
  public CompletableFuture<JobStatus> follow(Reply reply, Consumer<JobStatus> onChange) {
    return isAboutAJob(reply)
        ? follow(reply.getJob(), CompletableFuture.completedFuture(own.of(reply)), onChange)
        : notAboutAJob();
  }

  private CompletableFuture<JobStatus> follow(
      String job, CompletableFuture<OwnJobs.Target> target, Consumer<JobStatus> onChange) {
    JobCallback callback = new JobCallback(onChange, callbacks);
    var unused =
        target.whenComplete(
            (known, failure) -> {
              if (failure == null) {
                StatusWatch.start(statuses, pool, job, known, callback);
              } else {
                callback.fail(failure);
              }
            });
    return callback.ended;
  }

  private boolean isAboutAJob(Reply reply) {
    return reply.getJobId() != null && reply.getPool().equals(pool);
  }

  private <T> CompletableFuture<T> notAboutAJob() {
    return CompletableFuture.failedFuture(
        new BerthException("expected a reply about a job in pool " + pool, null));
  }

  /** Fails whatever is still awaited. Jobs run on. */
  @Override
  public void close() {
    statuses.close();
    outcomes.close();
    requester.close();
  }

  private static Reply accept(Reply reply, @Nullable Throwable failure) {
    if (failure != null) {
      throw new BerthException(failure.getMessage(), failure);
    }
    if (reply.getRejection() != null) {
      throw new RejectedException(reply.getRejection());
    }
    return reply;
  }

  private <T> T translating(Supplier<T> call) {
    try {
      return call.get();
    } catch (Refusal e) {
      throw new RejectedException(pool, e.code(), e.getMessage());
    } catch (SetupException e) {
      throw new BerthException(e.getMessage(), e);
    }
  }
}
