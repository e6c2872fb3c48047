package dev.berth.agent;

import dev.berth.avro.Rejection;
import dev.berth.avro.RejectionCode;
import dev.berth.kafka.Connection;
import dev.berth.kafka.Follower;
import dev.berth.kafka.Reading;
import dev.berth.schemas.SetupException;
import dev.berth.schemas.spec.Names;
import dev.berth.schemas.spec.NodeCheck;
import dev.berth.schemas.spec.Quantities;
import dev.berth.schemas.spec.Refusal;
import dev.berth.schemas.wire.Keys;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Makes a host a node: runs its placements as processes, and reports on them in heartbeats.
 *
 * <p>Tasks do not depend on the agent. Each has a small shell for a supervisor, which records its
 * exit code, and everything else that a later agent needs is in the data directory. So closing an
 * agent, or killing it, leaves its tasks running until the next one adopts them.
 */
public final class Agent implements AutoCloseable {
  static final Logger LOG = LoggerFactory.getLogger("dev.berth.agent");

  private static final Duration CATCH_UP_TIMEOUT = Duration.ofMinutes(2);
  private static final long LEAVING_GRACE_MS = 3_000;
  private static final long LEAVING_TIMEOUT_MS = 10_000;
  private static final long LAST_WORDS_TIMEOUT_MS = 1_000;

  private final Deque<AutoCloseable> parts;
  private final AgentThread thread = new AgentThread();
  private final Identity identity;
  private final Attempts attempts;
  private final Heartbeats heartbeats;
  private final Refusals refusals;
  private final CompletableFuture<Void> tasksEnded = new CompletableFuture<>();
  private final CompletableFuture<Void> endsDelivered = new CompletableFuture<>();

  /**
   * Returns once the node's placements have been read to their end.
   *
   * @throws SetupException for bad settings, a data directory in use, or Kafka out of reach
   */
  public static Agent start(Connection connection, AgentSettings settings) {
    Host.requireLinux();
    Deque<AutoCloseable> parts = new ArrayDeque<>();
    try {
      return new Agent(connection, settings, System.getenv(), parts);
    } catch (IOException e) {
      closeAll(parts);
      String cause =
          e instanceof AccessDeniedException
              ? "no permission for " + e.getMessage()
              : e instanceof FileAlreadyExistsException
                  ? e.getMessage() + " is not a directory"
                  : SetupException.causeOf(e);
      throw new SetupException(
          "cannot use the data directory %s: %s; mend that, or choose another"
              .formatted(settings.dataDir(), cause),
          e);
    } catch (RuntimeException e) {
      closeAll(parts);
      throw e;
    }
  }

  private Agent(
      Connection connection,
      AgentSettings settings,
      Map<String, String> environment,
      Deque<AutoCloseable> parts)
      throws IOException {
    this.parts = parts;
    NodeFacts node = NodeFacts.discover(settings, environment);
    check(settings, node);
    Ports ports = new Ports(settings.ports(), (settings.pool() + "/" + node.name()).hashCode());
    TaskUser user = TaskUser.of(settings, Host.userId(), environment);
    Shell shell = new Shell(user);
    DataDirectory data = own(DataDirectory.open(settings, node.name(), user));
    identity = data.identity();
    refusals = new Refusals(identity, settings.heartbeatMs());
    connection.checkReachable();
    Uplink uplink = own(new Uplink(connection, settings.pool()));

    String bootId = Host.bootId();
    Lease lease = own(new Lease(data.lease(), identity.incarnation(), bootId));
    Launcher launcher = own(new Launcher(shell, data.attempts(), identity.incarnation()));
    HealthProbes probes = own(new HealthProbes(thread, shell, launcher, node.address()));
    Janitor janitor = own(new Janitor(settings, data));
    String fallocate = Host.require("fallocate", "util-linux");
    Trimmer trimmer = own(new Trimmer(settings.maxOutputBytes(), janitor::isOutOfRoom, fallocate));
    LogShipper shipper = own(new LogShipper(uplink::sendLog, trimmer));
    Attempt.Context context =
        new Attempt.Context(launcher, lease, new Endings(settings, data, bootId), bootId);
    TaskEnvironment variables = new TaskEnvironment(environment, settings.passEnv(), user, node);
    Starter starter = new Starter(settings, data, context, shell, variables, ports, probes);
    attempts = new Attempts(settings, data, context, starter, ports, shipper, janitor);
    heartbeats =
        new Heartbeats(
            Heartbeats.template(settings, node, identity),
            settings.heartbeatMs(),
            attempts,
            ports,
            lease,
            uplink::sendHeartbeat,
            thread);
    attempts.adopt(Host.uptimeMs());
    int adopted = attempts.size();

    // Before the first heartbeat, so that its refusal is not missed.
    followRejections(connection).awaitCaughtUp(CATCH_UP_TIMEOUT);
    launcher.start((attemptId, line) -> thread.execute(() -> attempts.hear(attemptId, line)));
    Supervisors.stopStrays(data.attempts(), identity.succeeds(), attempts.liveMarks(), launcher);
    shipper.start(attemptId -> thread.execute(() -> attempts.markShipped(attemptId)));
    janitor.start();
    trimmer.start();
    own(thread).start(this::step, attempts::restMs);
    own(new PlacementFeed(identity, thread, attempts, refusals).follow(connection))
        .awaitCaughtUp(CATCH_UP_TIMEOUT);
    LOG.info(
        "node {} of pool {} offers {} at {}{}",
        node.name(),
        settings.pool(),
        Quantities.describe(node.capacity()),
        node.address(),
        adopted == 0 ? "" : "; attempts adopted: " + adopted);
  }

  private static void check(AgentSettings settings, NodeFacts node) {
    try {
      Names.check("pool", settings.pool());
      NodeCheck.check(
          Heartbeats.template(
              settings, node, Identity.fresh(settings.pool(), node.name(), null, "")));
    } catch (Refusal refusal) {
      throw new SetupException("bad settings for the agent: " + refusal.getMessage(), refusal);
    }
    if (settings.heartbeatMs() <= 0
        || settings.maxOutputBytes() <= 0
        || settings.logBytesPerSecond() <= 0) {
      throw new SetupException(
          "the heartbeat interval, the output limit and the log rate must each be above 0");
    }
  }

  private Follower followRejections(Connection connection) {
    Reading<Rejection> reading =
        Reading.of(connection.topics().rejections())
            .partitionOfPool(identity.pool())
            .keys(Keys.rejection(identity.pool(), null)::equals)
            .fromEnd();
    return own(
        Follower.start(
            connection,
            reading,
            entry -> {
              Rejection rejection = entry.value();
              if (rejection != null && refusals.concernsUs(rejection)) {
                thread.execute(() -> refusals.hear(rejection, Host.uptimeMs()));
                if (rejection.getCode() == RejectionCode.CONFLICT) {
                  thread.execute(() -> attempts.fenceOff(rejection.getTimeMs()));
                }
              }
            }));
  }

  private long step(long nowMs) {
    long nextMs = attempts.step(nowMs);
    nextMs = Math.min(nextMs, heartbeats.step(nowMs));
    refusals.expire(nowMs);
    if (attempts.haveLeft()) {
      tasksEnded.complete(null);
      if (heartbeats.areDelivered()) {
        endsDelivered.complete(null);
      }
    }
    return nextMs;
  }

  public String node() {
    return identity.node();
  }

  /** Names the data directory in its place. Placements are made for one incarnation of a node. */
  public String incarnation() {
    return identity.incarnation();
  }

  /** Why the scheduler is refusing this node, if it is, as when another agent has its name. */
  public Optional<String> refusal() {
    return refusals.current();
  }

  /**
   * Stops every task, with at most 3 s between TERM and KILL, and launches no more. They end as
   * lost, which is no failure, so they run again. Call this before {@link #close} to leave no
   * process behind.
   */
  public void stopTasks() {
    thread.execute(() -> attempts.leave(LEAVING_GRACE_MS));
    awaitAtMost(tasksEnded, LEAVING_TIMEOUT_MS);
    awaitAtMost(endsDelivered, LAST_WORDS_TIMEOUT_MS);
  }

  private void awaitAtMost(CompletableFuture<Void> event, long timeoutMs) {
    CompletableFuture.anyOf(event, thread.ended())
        .exceptionally(failure -> null)
        .completeOnTimeout(null, timeoutMs, TimeUnit.MILLISECONDS)
        .join();
  }

  /** Blocks until the agent is closed, and throws if it has failed instead. */
  public void awaitEnd() {
    thread.ended().join();
  }

  /** Leaves tasks running. */
  @Override
  public void close() {
    closeAll(parts);
  }

  private <T extends AutoCloseable> T own(T part) {
    parts.push(part);
    return part;
  }

  private static void closeAll(Deque<AutoCloseable> parts) {
    synchronized (parts) {
      for (AutoCloseable part = parts.poll(); part != null; part = parts.poll()) {
        try {
          part.close();
        } catch (Exception e) {
          LOG.warn("trouble in closing the agent: {}", SetupException.causeOf(e));
        }
      }
    }
  }
}
