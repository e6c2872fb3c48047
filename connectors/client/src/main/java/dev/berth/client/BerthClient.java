package dev.berth.client;

import dev.berth.avro.Action;
import dev.berth.avro.ChangeJob;
import dev.berth.avro.Command;
import dev.berth.avro.JobSpec;
import dev.berth.avro.JobStatus;
import dev.berth.avro.Reply;
import dev.berth.avro.Submit;
import dev.berth.avro.UpdateJob;
import dev.berth.kafka.Connection;
import dev.berth.kafka.Futures;
import dev.berth.kafka.Requester;
import dev.berth.schemas.SetupException;
import dev.berth.schemas.host.Daemons;
import dev.berth.schemas.spec.Durations;
import dev.berth.schemas.spec.Names;
import dev.berth.schemas.spec.Refusal;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Posts jobs to one pool through Kafka, and follows them. One client serves any number of threads.
 *
 * <pre>{@code
 * try (BerthClient berth = BerthClient.connect("kafka:9092", "http://registry:8081")) {
 *   TaskSpec task = TaskSpec.newBuilder().setCommand("python train.py").build();
 *   Reply accepted = berth.submit(JobSpec.newBuilder().setTask(task).build());
 *   JobStatus ended = berth.follow(accepted, System.out::println).join();
 * }
 * }</pre>
 *
 * <p>A refused command is a {@link RejectedException}, and any other failure a {@link
 * BerthException}.
 */
public final class BerthClient implements AutoCloseable {
  private final String pool;
  private final String caller;
  private final Duration timeout;
  private final Requester requester;
  private final OwnJobs own;
  private final JobWatcher jobs;

  /** Runs callers' continuations, so that one that blocks holds up no other answer. */
  private final Executor callbacks = Executors.newCachedThreadPool(Daemons.named("berth-client"));

  private BerthClient(Map<String, String> settings) {
    pool = settings.getOrDefault("berth.pool", "default");
    Names.check("berth.pool", pool);
    caller = settings.getOrDefault("berth.caller", System.getProperty("user.name", ""));
    timeout = Duration.ofMillis(Durations.parseMs(settings.getOrDefault("berth.timeout", "60s")));
    Connection connection = Connection.of(settings);
    requester = Requester.open(connection);
    own = new OwnJobs(pool);
    jobs = new JobWatcher(connection, pool, callbacks);
  }

  /** Connects to the pool {@code default}, without credentials. */
  public static BerthClient connect(String bootstrapServers, String registryUrl) {
    return connect(
        Map.of("bootstrap.servers", bootstrapServers, "schema.registry.url", registryUrl));
  }

  /**
   * Connects with settings. {@code bootstrap.servers} and {@code schema.registry.url} are required.
   * Berth's own are {@code berth.pool} ({@code default}), {@code berth.prefix} ({@code berth}),
   * {@code berth.caller} (the JVM's user) and {@code berth.timeout} for each answer ({@code 60s}).
   * Any other goes to Kafka or the registry.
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
    return send(command().setSubmit(Submit.newBuilder().setJob(job).build()).build());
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
   * Follows a job until it ends, through any outage. What it shows is never older than the commands
   * that this client has had answered. Cancel the future to stop following.
   *
   * <p>The name means the job that this client's last accepted command of that name acted on, and
   * otherwise whichever has it. Commands for it that are still in flight are waited for, and if a
   * submission among them fails, so does this. It never goes on to a later job of the same name.
   *
   * <p>From the first call on, the client keeps the status of each of the pool's jobs in memory.
   *
   * @param onChange gets the status now and after each change, the last included. Quick changes
   *     arrive as one. Calls come one at a time, and a slow one delays only this follow
   * @return the status of the ended job, however it ended
   */
  public CompletableFuture<JobStatus> follow(String job, Consumer<JobStatus> onChange) {
    return jobs.follow(job, own.resolve(job), onChange);
  }

  /**
   * Follows the very job that a reply is about, whatever has been sent since and by whom. If its
   * name has passed on and its last status is gone, this fails with a {@link BerthException}.
   */
  public CompletableFuture<JobStatus> follow(Reply reply, Consumer<JobStatus> onChange) {
    if (reply.getJobId() == null || !reply.getPool().equals(pool)) {
      return CompletableFuture.failedFuture(
          new BerthException("expected a reply about a job in pool " + pool, null));
    }
    OwnJobs.Target target =
        new OwnJobs.Target(reply.getJobId(), Math.max(reply.getSequence(), own.sequence()));
    return jobs.follow(reply.getJob(), CompletableFuture.completedFuture(target), onChange);
  }

  /** Fails whatever is still awaited. Jobs run on. */
  @Override
  public void close() {
    jobs.close();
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
