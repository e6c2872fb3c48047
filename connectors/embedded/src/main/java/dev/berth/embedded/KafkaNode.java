package dev.berth.embedded;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import kafka.server.BrokerServer;
import kafka.server.ControllerServer;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import kafka.server.Server;
import kafka.server.SharedServer;
import kafka.server.StandardFaultHandlerFactory;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.metadata.KRaftMetadataCache;
import org.apache.kafka.raft.QuorumConfig;
import org.apache.kafka.server.ProcessRole;
import org.apache.kafka.server.ServerSocketFactory;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Kafka's controller, and its broker if the settings have that role. They are put together here
 * because Kafka's own server class gives no say before a listener opens.
 */
final class KafkaNode {
  private final KafkaConfig config;
  private final ControllerServer controller;
  private final @Nullable BrokerServer broker;
  private final KafkaAccountGuard door = new KafkaAccountGuard();

  KafkaNode(Map<String, String> settings) {
    config = KafkaConfig.apply(settings, false);
    var stored =
        KafkaRaftServer.initializeLogDirs(
            config, LoggerFactory.getLogger(KafkaRaftServer.class), "");
    QuorumConfig quorum = config.quorumConfig();
    SharedServer shared =
        new SharedServer(
            config,
            stored._1(),
            Time.SYSTEM,
            Server.initializeMetrics(config, Time.SYSTEM, stored._1().clusterId().orElseThrow()),
            CompletableFuture.completedFuture(QuorumConfig.parseVoterConnections(quorum.voters())),
            QuorumConfig.parseBootstrapServers(quorum.bootstrapServers()),
            new StandardFaultHandlerFactory(),
            this::listen);
    broker =
        config.processRoles().contains(ProcessRole.BrokerRole) ? new BrokerServer(shared) : null;
    controller = new ControllerServer(shared, KafkaRaftServer.configSchema(), stored._2());
  }

  private ServerSocketChannel listen(
      String listener, InetSocketAddress address, int backlog, int bufferBytes) throws IOException {
    if (address.getAddress().isLoopbackAddress()) {
      boolean ofController = config.controllerListenerNames().contains(listener);
      door.guard(
          ofController || broker == null ? controller.socketServer() : broker.socketServer(),
          listener);
    }
    return ServerSocketFactory.INSTANCE.openServerSocket(listener, address, backlog, bufferBytes);
  }

  /** Leaves nothing running if it fails. */
  void start() {
    try {
      controller.startup();
      if (broker != null) {
        broker.startup();
      }
    } catch (RuntimeException e) {
      stop();
      throw e;
    }
  }

  KRaftMetadataCache controllersMetadata() {
    return controller.metadataCache();
  }

  void stop() {
    if (broker != null) {
      broker.shutdown();
    }
    controller.shutdown();
  }

  void awaitStop() {
    if (broker != null) {
      broker.awaitShutdown();
    }
    controller.awaitShutdown();
  }
}
