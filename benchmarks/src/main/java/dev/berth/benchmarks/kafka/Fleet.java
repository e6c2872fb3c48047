package dev.berth.benchmarks.kafka;

import dev.berth.avro.Outcome;
import dev.berth.avro.Placement;
import dev.berth.avro.PoolSpec;
import dev.berth.avro.TaskReport;
import dev.berth.benchmarks.load.LoadCommands;
import dev.berth.kafka.CommandSender;
import dev.berth.kafka.Connection;
import dev.berth.kafka.Futures;
import dev.berth.kafka.Reading;
import dev.berth.kafka.TopicReader;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Simulated agents on the real heartbeats topic. They register at once and then heartbeat in turn,
 * evenly spread. A task that they are given is reported running, and ended one heartbeat later.
 */
final class Fleet implements AutoCloseable {
  private final Connection connection;
  private final CommandSender sender;
  private final List<Node> nodes = new ArrayList<>();
  private final CompletableFuture<Void> beating;
  private volatile boolean closed;

  private final class Node {
    final int number = nodes.size();
    final Queue<Long> given = new ConcurrentLinkedQueue<>();
    final List<Long> running = new ArrayList<>();
    long sequence;

    void heartbeat() {
      List<TaskReport> reports = new ArrayList<>();
      running.forEach(id -> reports.add(LoadCommands.report(id, Outcome.EXITED)));
      running.clear();
      for (Long id = given.poll(); id != null; id = given.poll()) {
        running.add(id);
        reports.add(LoadCommands.report(id, null));
      }
      var unused = sender.send(LoadCommands.heartbeat(number, ++sequence, reports));
    }
  }

  Fleet(Connection connection, PoolSpec pool, int count, Duration heartbeatEvery) {
    this.connection = connection;
    // Real agents do not share a producer, or the broker's cores. Batching makes up for that.
    this.sender = new CommandSender(connection, Map.of("linger.ms", 10));
    Futures.join(sender.send(LoadCommands.configure(pool)));
    while (nodes.size() < count) {
      nodes.add(new Node());
    }
    nodes.forEach(Node::heartbeat);
    beating =
        CompletableFuture.runAsync(
            () -> beat(heartbeatEvery.toNanos() / count),
            work -> new Thread(work, "fleet").start());
  }

  private void beat(long gapNs) {
    long startNs = System.nanoTime();
    for (long beat = 0; !closed; beat++) {
      Wait.untilNs(startNs + beat * gapNs);
      nodes.get((int) (beat % nodes.size())).heartbeat();
    }
  }

  /** Until the status topic shows every node, and this many queues. */
  void awaitKnown(int queues) {
    AtomicInteger nodesKnown = new AtomicInteger();
    AtomicInteger queuesKnown = new AtomicInteger();
    try (var status =
        new TopicReader<>(
            connection,
            Reading.of(connection.topics().status()),
            entry -> {
              if (entry.value() != null && entry.value().getSummary() != null) {
                nodesKnown.set(entry.value().getSummary().getNodes());
              } else if (entry.value() != null && entry.value().getQueue() != null) {
                queuesKnown.incrementAndGet();
              }
            })) {
      Wait.until(
          "the nodes to register",
          () -> {
            status.poll(Duration.ofMillis(50));
            return nodesKnown.get() == nodes.size() && queuesKnown.get() >= queues;
          });
    }
  }

  void run(Placement placement) {
    nodes.get(LoadCommands.nodeNumber(placement.getNode())).given.add(placement.getAttemptId());
  }

  @Override
  public void close() {
    closed = true;
    Futures.join(beating);
    sender.close();
  }
}
