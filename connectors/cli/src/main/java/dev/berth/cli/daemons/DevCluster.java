package dev.berth.cli.daemons;

import dev.berth.agent.Agent;
import dev.berth.agent.AgentSettings;
import dev.berth.cli.api.Api;
import dev.berth.cli.api.GatewayRefusal;
import dev.berth.cli.api.Request;
import dev.berth.cli.terminal.Background;
import dev.berth.cli.terminal.Failure;
import dev.berth.cli.terminal.Say;
import dev.berth.embedded.Broker;
import dev.berth.embedded.DevRegistry;
import dev.berth.gateway.Gateway;
import dev.berth.gateway.GatewaySettings;
import dev.berth.kafka.Connection;
import dev.berth.kafka.TopicSetup;
import dev.berth.schemas.wire.Topics;
import dev.berth.streams.Scheduler;
import dev.berth.streams.SchedulerSettings;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** All of Berth, with a broker and a registry, in this process and on loopback. */
record DevCluster(
    DevDirectory.Endpoints endpoints,
    Broker broker,
    Scheduler scheduler,
    Agent agent,
    String pool) {
  static final String LOOPBACK = "127.0.0.1";

  private static final Duration PATIENCE = Duration.ofMinutes(10);
  private static final long NODE_PATIENCE_MS = 10_000;
  private static final long POLL_MS = 20;

  /** Hands each part to {@code parts} as it starts, so that a failure closes those before it. */
  static DevCluster start(
      RunningParts parts,
      DevDirectory directory,
      int port,
      boolean localUsers,
      @Nullable Integer partitions,
      boolean remakeInputs,
      RestoreOptions restore,
      AgentSettings node) {
    if (port != 0 && !isFree(port)) {
      throw Failure.failed(
          "port %d is in use; stop what listens there, or pass another --port (0 picks a free one)"
              .formatted(port));
    }
    Broker broker =
        parts.add(Broker.start(Broker.Settings.durable(directory.part("kafka"), beside(port, 1))));
    DevRegistry registry =
        parts.add(DevRegistry.start(new DevRegistry.Settings(broker.bootstrap(), beside(port, 2))));
    Connection connection =
        new Connection(broker.bootstrap(), registry.url(), Topics.DEFAULT_PREFIX);
    int wanted = partitions == null ? 1 : partitions;
    restore.fill(
        parts, connection, new SchedulerSettings(directory.part("scheduler"), wanted, 1, 0));
    if (remakeInputs) {
      try (TopicSetup setup = new TopicSetup(connection)) {
        setup.dropGrownInputs();
      }
    }
    int count = TopicSetup.create(connection, wanted, 1);
    if (partitions != null && partitions != count) {
      Say.warning("keeping the " + count + " partitions that this data directory began with");
    }

    CompletableFuture<Agent> starting = Background.supply(() -> Agent.start(connection, node));
    Scheduler scheduler = null;
    Gateway gateway;
    try {
      SchedulerSettings settings = new SchedulerSettings(directory.part("scheduler"), count, 1, 0);
      scheduler = parts.add(Scheduler.start(connection, settings));
      GatewaySettings door = GatewaySettings.loopback(connection, port).withLocalUsers(localUsers);
      gateway = parts.add(Gateway.start(RunningParts.beside(scheduler, door)));
    } finally {
      Agent agent = parts.add(starting.join());
      if (scheduler != null) {
        parts.add(stopTasksUnlessFailed(scheduler, agent));
      }
    }
    parts.watch(scheduler);
    parts.watch(starting.join());
    return new DevCluster(
        new DevDirectory.Endpoints(gateway.url(), broker.bootstrap(), registry.url()),
        broker,
        scheduler,
        starting.join(),
        node.pool());
  }

  /**
   * Nothing would be left to stop them with. But a refusal of the topics is no reason to lose their
   * work, and the next start adopts them.
   */
  private static AutoCloseable stopTasksUnlessFailed(Scheduler scheduler, Agent agent) {
    return () -> {
      if (!scheduler.failure().isDone()) {
        agent.stopTasks();
      }
    };
  }

  /** A port that stays the same from one start to the next if it can, or else 0 for any. */
  private static int beside(int port, int distance) {
    return port != 0 && port + distance <= 65_535 && isFree(port + distance) ? port + distance : 0;
  }

  private static boolean isFree(int port) {
    try (ServerSocket socket = new ServerSocket()) {
      socket.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), port));
      return true;
    } catch (IOException e) {
      return false;
    }
  }

  /** Also waits for the node, so that the first jobs do not begin by fitting nowhere. */
  void awaitReady(Api api) {
    scheduler.awaitReady(PATIENCE);
    // Every topic exists by now, those that Kafka makes on first use included.
    broker.flushDirectories();
    api.get(new Request("/v1/pools"));
    for (long waitedMs = 0; waitedMs < NODE_PATIENCE_MS && expectsNode(api); waitedMs += POLL_MS) {
      Background.pause(POLL_MS);
    }
  }

  private boolean expectsNode(Api api) {
    try {
      return api.get(Request.inPool(pool, "nodes", agent.node()))
          .path("state")
          .asText()
          .equals("lost");
    } catch (GatewayRefusal problem) {
      // Another pool does not exist until its file is applied, and its node cannot join before.
      return pool.equals("default") || !problem.code().equals("unknown-pool");
    }
  }
}
