package dev.berth.benchmarks.faults;

import dev.berth.kafka.Connection;
import dev.berth.kafka.TopicSetup;
import dev.berth.schemas.wire.Partitions;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;

/**
 * A broker, a registry, two schedulers and three agents, each a process on loopback. Each agent has
 * a node in every pool, so that the tasks of a lost node always have somewhere to go.
 */
final class ProcessCluster {
  static final int PARTITIONS = 3;

  /** One for each partition. */
  static final List<String> POOLS =
      IntStream.range(0, PARTITIONS).mapToObj(ProcessCluster::poolIn).toList();

  private final Path directory;
  private final int kafkaPort;
  private final int registryPort;
  private final List<Part> parts = new ArrayList<>();

  ProcessCluster(Path directory) {
    this.directory = directory;
    // Below the ports of outgoing connections, one of which could take a dead part's place.
    this.kafkaPort = freePortFrom(10_000 + new Random().nextInt(9_000));
    this.registryPort = freePortFrom(kafkaPort + 1);
  }

  void startKafka() throws IOException, InterruptedException {
    add(Part.Kind.BROKER, "broker").awaitReady();
    add(Part.Kind.REGISTRY, "registry").awaitReady();
    TopicSetup.create(connection(), PARTITIONS, 1);
  }

  void start() throws IOException, InterruptedException {
    startKafka();
    for (int i = 1; i <= 2; i++) {
      add(Part.Kind.SCHEDULER, "scheduler" + i);
    }
    for (int i = 1; i <= 3; i++) {
      add(Part.Kind.AGENT, "agent" + i);
    }
    heal();
  }

  Connection connection() {
    return PartMain.connection(kafkaPort, registryPort);
  }

  List<Part> all(Part.Kind kind) {
    return parts.stream().filter(part -> part.kind() == kind).toList();
  }

  int crashes() {
    return parts.stream().mapToInt(Part::crashes).sum();
  }

  /** Returns once every part is ready again. */
  void heal() throws IOException, InterruptedException {
    for (Part part : parts) {
      part.heal();
      if (part.kind() == Part.Kind.BROKER || part.kind() == Part.Kind.REGISTRY) {
        part.awaitReady();
      }
    }
    for (Part part : parts) {
      part.awaitReady();
    }
  }

  void stop() throws IOException, InterruptedException {
    List<Part> agents = all(Part.Kind.AGENT);
    for (List<Part> group :
        List.of(agents, parts.stream().filter(part -> !agents.contains(part)).toList())) {
      for (Part part : group) {
        part.dismiss();
      }
      for (Part part : group) {
        part.awaitEnd();
      }
    }
  }

  Part add(Part.Kind kind, String name) throws IOException {
    Part part = new Part(kind, name, directory, kafkaPort, registryPort);
    parts.add(part);
    return part;
  }

  private static String poolIn(int partition) {
    return IntStream.iterate(1, number -> number + 1)
        .mapToObj(number -> "pool" + number)
        .filter(pool -> Partitions.ofPool(pool, PARTITIONS) == partition)
        .findFirst()
        .orElseThrow();
  }

  private static int freePortFrom(int first) {
    return IntStream.range(first, 20_000).filter(ProcessCluster::isFree).findFirst().orElseThrow();
  }

  private static boolean isFree(int port) {
    try (ServerSocket socket = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
      return socket.isBound();
    } catch (IOException e) {
      return false;
    }
  }
}
