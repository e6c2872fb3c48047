package dev.berth.agent;

import dev.berth.agent.attempts.AttemptContext;
import dev.berth.agent.attempts.AttemptEndings;
import dev.berth.agent.attempts.CacheSweeper;
import dev.berth.agent.attempts.NodeFitness;
import dev.berth.agent.attempts.OpenAttempts;
import dev.berth.agent.attempts.TaskEnvironment;
import dev.berth.agent.disk.DataDirectory;
import dev.berth.agent.disk.DirectoryJanitor;
import dev.berth.agent.disk.LeaseFile;
import dev.berth.agent.disk.NodeIdentity;
import dev.berth.agent.driver.ProcessDriver;
import dev.berth.agent.driver.TaskDriver;
import dev.berth.agent.node.Linux;
import dev.berth.agent.node.NodeFacts;
import dev.berth.agent.node.PortRange;
import dev.berth.agent.node.TaskAccounts;
import dev.berth.agent.output.LogShipper;
import dev.berth.agent.output.OutputTrimmer;
import dev.berth.avro.Heartbeat;
import dev.berth.kafka.Connection;
import dev.berth.kafka.KafkaTransport;
import dev.berth.link.NodeLease;
import dev.berth.link.NodeLink;
import dev.berth.schemas.SetupException;
import dev.berth.schemas.host.Daemons;
import dev.berth.schemas.host.UnixAccount;
import dev.berth.schemas.spec.Names;
import dev.berth.schemas.spec.NodeCheck;
import dev.berth.schemas.spec.Quantities;
import dev.berth.schemas.spec.Refusal;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.UnaryOperator;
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
  private static final Logger LOG = LoggerFactory.getLogger(Agent.class);
  private static final long LEAVING_GRACE_MS = 3_000;
  private static final long LEAVING_TIMEOUT_MS = 10_000;
  private static final long LAST_WORDS_TIMEOUT_MS = 1_000;

  private final Deque<AutoCloseable> parts;
  private final NodeIdentity identity;
  private final NodeLink link;
  private final OpenAttempts attempts;

  /**
   * Returns once the node's placements have been read to their end.
   *
   * @throws SetupException for bad settings, a data directory in use, or Kafka out of reach
   */
  public static Agent start(Connection connection, AgentSettings settings) {
    return start(connection, settings, System.getenv(), driver -> driver);
  }

  /** With {@code choose}, another driver can stand in for the one of plain processes. */
  static Agent start(
      Connection connection,
      AgentSettings settings,
      Map<String, String> environment,
      UnaryOperator<TaskDriver> choose) {
    Linux.requireProc();
    Deque<AutoCloseable> parts = new ArrayDeque<>();
    try {
      return new Agent(connection, settings, environment, choose, parts);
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
      UnaryOperator<TaskDriver> choose,
      Deque<AutoCloseable> parts)
      throws IOException {
    this.parts = parts;
    String pool = settings.pool();
    NodeFacts node =
        NodeFacts.discover(settings.node(), settings.address(), settings.resources(), environment);
    Heartbeat self = describe(settings, node);
    PortRange ports = new PortRange(settings.ports(), (pool + "/" + node.name()).hashCode());
    TaskAccounts accounts =
        new TaskAccounts(
            settings.runAs(),
            settings.runAsCaller(),
            settings.tasks().runAsSubmitter(),
            UnixAccount.own().uid(),
            environment);
    String fallocate = Linux.require("fallocate", "util-linux");
    DataDirectory data =
        own(
            DataDirectory.open(
                settings.dataDir(), pool, node.name(), accounts, settings.besideKafka()));
    data.join(connection.checkReachable() + "/" + connection.topics().prefix());
    identity = data.identity();
    self.setIncarnation(identity.incarnation());
    self.setSucceeds(Objects.requireNonNullElse(identity.succeeds(), ""));
    self.setSequence(identity.firstSequence());

    LeaseFile file = own(new LeaseFile(data.lease(), identity.incarnation(), Linux.bootId()));
    NodeLease lease =
        new NodeLease(Linux::uptimeMs, file.found().orElse(NodeLease.NEVER), file::write);
    LogProducer logs = own(new LogProducer(connection));
    link =
        own(
            new NodeLink(
                KafkaTransport.shared(connection), pool, self, settings.heartbeatMs(), lease));
    ExecutorService background = Executors.newCachedThreadPool(Daemons.named("berth-agent-work"));
    own(() -> interruptAndAwait(background));
    long minFreeBytes = settings.minFreeBytes();
    long cpu = node.capacity().getOrDefault("cpu", 0L);
    TaskDriver driver =
        own(
            choose.apply(
                new ProcessDriver(
                    data, settings.tasks(), minFreeBytes, accounts, cpu, link, background)));
    self.setAbilities(driver.abilities());
    self.setTaskDirectory(data.attempts() + "/{attempt}/work");
    NodeFitness fitness = own(new NodeFitness(data, driver, minFreeBytes));
    DirectoryJanitor janitor = own(new DirectoryJanitor(data, settings.keepMs(), minFreeBytes));
    OutputTrimmer trimmer =
        own(new OutputTrimmer(settings.maxOutputBytes(), janitor::isOutOfRoom, fallocate));
    LogShipper shipper = own(new LogShipper(logs::send, trimmer));
    AttemptContext context =
        new AttemptContext(
            node,
            data,
            ports,
            new TaskEnvironment(environment, settings.passEnv(), node),
            driver,
            fitness,
            new AttemptEndings(data, minFreeBytes, settings.maxOutputBytes()),
            lease,
            link,
            background);
    attempts = new OpenAttempts(context, shipper, janitor, settings.logBytesPerSecond());
    int adopted = attempts.adopt();

    fitness.start();
    shipper.start(attemptId -> link.execute(() -> attempts.markShipped(attemptId)));
    janitor.start();
    own(new CacheSweeper(data, driver, settings.keepMs(), minFreeBytes)).start();
    trimmer.start();
    // Its thread uses all the other parts, so it stops before they do.
    own(link::stop);
    link.start(attempts);
    LOG.info(
        "node {} of pool {} offers {} at {}{}",
        node.name(),
        pool,
        Quantities.describe(node.capacity()),
        node.address(),
        adopted == 0 ? "" : "; attempts adopted: " + adopted);
  }

  /** What every heartbeat says, but for the identity. It checks the settings. */
  private static Heartbeat describe(AgentSettings settings, NodeFacts node) {
    String version = Agent.class.getPackage().getImplementationVersion();
    Heartbeat self =
        Heartbeat.newBuilder()
            .setNode(node.name())
            .setIncarnation("unknown")
            .setSequence(0)
            .setAddress(node.address())
            .setVersion(Objects.requireNonNullElse(version, "dev"))
            .setCapacity(node.capacity())
            .setLabels(settings.labels())
            .build();
    try {
      Names.check("pool", settings.pool());
      NodeCheck.check(self);
    } catch (Refusal refusal) {
      throw new SetupException("bad settings for the agent: " + refusal.getMessage(), refusal);
    }
    if (settings.heartbeatMs() <= 0
        || settings.maxOutputBytes() <= 0
        || settings.logBytesPerSecond() <= 0) {
      throw new SetupException(
          "the heartbeat interval, the output limit and the log rate must each be above 0");
    }
    return self;
  }

  /** Lets preparations end before the data directory's lock is freed. */
  private static void interruptAndAwait(ExecutorService threads) throws InterruptedException {
    threads.shutdownNow();
    if (!threads.awaitTermination(LAST_WORDS_TIMEOUT_MS, TimeUnit.MILLISECONDS)) {
      LOG.debug("a preparation or a check is slow to end");
    }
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
    return link.refusal();
  }

  /**
   * Stops every task, with at most 3 s between TERM and KILL, and launches no more. They end as
   * lost, which is no failure, so they run again. Call this before {@link #close} to leave no
   * process behind.
   */
  public void stopTasks() {
    CompletableFuture<Void> left = new CompletableFuture<>();
    link.execute(() -> attempts.leave(LEAVING_GRACE_MS, left));
    link.awaitAtMost(left, LEAVING_TIMEOUT_MS);
    link.awaitAtMost(link.flush(), LAST_WORDS_TIMEOUT_MS);
  }

  /** Blocks until the agent is closed, and throws if it has failed instead. */
  public void awaitEnd() {
    link.ended().join();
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
