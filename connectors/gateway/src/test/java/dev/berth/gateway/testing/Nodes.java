package dev.berth.gateway.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.berth.avro.Command;
import dev.berth.avro.Heartbeat;
import dev.berth.avro.LogChunk;
import dev.berth.avro.LogStream;
import dev.berth.avro.Outcome;
import dev.berth.avro.Placement;
import dev.berth.avro.TaskReport;
import dev.berth.kafka.CommandSender;
import dev.berth.kafka.Connection;
import dev.berth.kafka.Entry;
import dev.berth.kafka.Follower;
import dev.berth.kafka.Listener;
import dev.berth.kafka.Reading;
import dev.berth.schemas.wire.Keys;
import dev.berth.schemas.wire.ValueWriter;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;

/**
 * Nodes that speak the agent's protocol and run nothing. A task prints its variable OUTPUT. It
 * exits at once if its command ends in {@code exit N}, and otherwise runs until it is stopped.
 */
public final class Nodes implements Listener<Placement> {
  private static final Pattern EXIT = Pattern.compile("exit (\\d+)$");
  private static final long HEARTBEAT_MS = 2_000;

  private static final class Node {
    final Map<String, TaskReport> reports = new ConcurrentHashMap<>();
    String pool;
    Heartbeat heartbeat;
    long dueMs;
  }

  private final Map<String, Node> nodes = new ConcurrentHashMap<>();
  private final CommandSender sender;
  private final Producer<String, byte[]> logs;
  private final String logsTopic;
  private final ValueWriter<LogChunk> chunks;

  Nodes(Connection connection) {
    sender = new CommandSender(connection);
    logs = connection.producer(Map.of());
    logsTopic = connection.topics().logs().name();
    chunks = ValueWriter.register(connection.registry(), connection.topics().logs());
    Follower.start(connection, Reading.of(connection.topics().placements()), this);
  }

  public void join(
      String pool, String name, Map<String, Long> capacity, Map<String, String> labels) {
    Node node = new Node();
    node.pool = pool;
    node.heartbeat =
        Heartbeat.newBuilder()
            .setNode(name)
            .setIncarnation("first")
            .setSequence(0)
            .setAddress("127.0.0.1")
            .setCapacity(capacity)
            .setLabels(labels)
            .setComplete(true)
            .build();
    nodes.put(Keys.placementPrefix(pool, name), node);
  }

  @Override
  public void onEntry(Entry<Placement> entry) {
    Node node = nodes.get(entry.key().substring(0, entry.key().lastIndexOf('/') + 1));
    Placement placement = entry.value();
    if (placement == null) {
      node.reports.remove(entry.key());
      return;
    }
    node.dueMs = 0;
    TaskReport report =
        node.reports.computeIfAbsent(
            entry.key(),
            key -> TaskReport.newBuilder().setAttemptId(placement.getAttemptId()).build());
    if (placement.getTask() != null) {
      start(placement, report);
    } else if (report.getOutcome() == null) {
      report.setOutcome(Outcome.STOPPED);
      print(placement, LogStream.STDERR, "", true);
    }
  }

  private void start(Placement placement, TaskReport report) {
    Matcher exit = EXIT.matcher(placement.getTask().getCommand());
    if (exit.find()) {
      report.setOutcome(Outcome.EXITED);
      report.setExitCode(Integer.valueOf(exit.group(1)));
    }
    String output = placement.getTask().getEnv().getOrDefault("OUTPUT", "");
    print(placement, LogStream.STDOUT, output, report.getOutcome() != null);
  }

  private void print(Placement placement, LogStream stream, String text, boolean last) {
    LogChunk chunk =
        Outputs.chunk(
            placement.getPool(),
            placement.getJob(),
            placement.getJobId(),
            placement.getInstance(),
            placement.getAttemptId(),
            0,
            "");
    chunk.setStream(stream);
    chunk.setData(ByteBuffer.wrap(text.getBytes(UTF_8)));
    chunk.setLast(last);
    String key = Keys.log(placement.getPool(), placement.getJob());
    var unused = logs.send(new ProducerRecord<>(logsTopic, key, chunks.write(chunk)));
  }

  @Override
  public void onPolled() {
    long nowMs = System.currentTimeMillis();
    for (Node node : nodes.values()) {
      if (nowMs >= node.dueMs) {
        node.dueMs = nowMs + HEARTBEAT_MS;
        node.heartbeat.setSequence(node.heartbeat.getSequence() + 1);
        node.heartbeat.setReports(List.copyOf(node.reports.values()));
        var unused =
            sender.send(
                Command.newBuilder().setPool(node.pool).setHeartbeat(node.heartbeat).build());
      }
    }
  }
}
