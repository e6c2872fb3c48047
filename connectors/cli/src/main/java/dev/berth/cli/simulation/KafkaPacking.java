package dev.berth.cli.simulation;

import dev.berth.avro.Command;
import dev.berth.avro.JobSpec;
import dev.berth.avro.Placement;
import dev.berth.avro.Why;
import dev.berth.cli.terminal.Background;
import dev.berth.cli.terminal.Failure;
import dev.berth.embedded.Broker;
import dev.berth.embedded.DevRegistry;
import dev.berth.kafka.CommandSender;
import dev.berth.kafka.Connection;
import dev.berth.kafka.Follower;
import dev.berth.kafka.Futures;
import dev.berth.kafka.Reading;
import dev.berth.kafka.Requester;
import dev.berth.kafka.TopicReader;
import dev.berth.schemas.wire.Keys;
import dev.berth.schemas.wire.Topic;
import dev.berth.schemas.wire.Topics;
import dev.berth.simulator.cluster.Messages;
import dev.berth.simulator.trace.GpuTrace;
import dev.berth.simulator.trace.Packing;
import dev.berth.streams.Scheduler;
import dev.berth.streams.SchedulerSettings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntConsumer;
import org.apache.avro.specific.SpecificRecord;
import org.apache.kafka.common.utils.Utils;

/** Packs a trace the way production would: through a broker and the topology, both started here. */
final class KafkaPacking {
  private static final Duration PATIENCE = Duration.ofMinutes(5);
  private static final long NODE_TIMEOUT_MS = 120_000;
  private static final long HEARTBEAT_MS = 5_000;
  private static final long QUIET_MS = 500;

  private final GpuTrace trace;
  private final Connection connection;
  private final Requester requester;
  private final CommandSender sender;
  private final Command configuration = GpuTrace.configuration(NODE_TIMEOUT_MS);

  private KafkaPacking(
      GpuTrace trace, Connection connection, Requester requester, CommandSender sender) {
    this.trace = trace;
    this.connection = connection;
    this.requester = requester;
    this.sender = sender;
  }

  static Packing run(GpuTrace trace, IntConsumer progress) throws IOException {
    Path data = Files.createTempDirectory("berth-trace");
    try (Broker broker = Broker.start(new Broker.Settings(data.resolve("kafka"), 0));
        DevRegistry registry = DevRegistry.start(new DevRegistry.Settings(broker.bootstrap(), 0))) {
      Connection connection =
          new Connection(broker.bootstrap(), registry.url(), Topics.DEFAULT_PREFIX);
      SchedulerSettings settings = new SchedulerSettings(data.resolve("scheduler"), 1, 1, 0);
      try (Scheduler scheduler = Scheduler.start(connection, settings);
          Requester requester = Requester.open(connection);
          CommandSender sender = new CommandSender(connection, Map.of("linger.ms", 5))) {
        scheduler.awaitReady(PATIENCE);
        return new KafkaPacking(trace, connection, requester, sender).pack(progress);
      }
    } finally {
      Utils.delete(data.toFile());
    }
  }

  private Packing pack(IntConsumer progress) {
    requester.await(configuration, PATIENCE);
    CompletableFuture<Void> done = new CompletableFuture<>();
    CompletableFuture<Void> heartbeats = Background.run(() -> heartbeatUntil(done));
    try {
      awaitNodes();
      submitPods(progress);
      trace.pods().stream().findFirst().ifPresent(this::awaitQuiet);
    } finally {
      done.complete(null);
      Futures.join(heartbeats);
    }
    readAll(connection.topics().rejections()).stream()
        .filter(rejection -> rejection.getFinal$())
        .findFirst()
        .ifPresent(
            rejection -> {
              throw Failure.failed("the scheduler refused the trace: " + rejection.getMessage());
            });
    List<Placement> placements = readAll(connection.topics().placements());
    if (placements.stream().anyMatch(placement -> placement.getTask() == null)) {
      throw Failure.failed("the scheduler stopped a pod; run it again on a less busy machine");
    }
    return new Packing(trace, placements);
  }

  private void heartbeatUntil(CompletableFuture<Void> done) {
    long sequence = 0;
    do {
      long round = ++sequence;
      trace.nodes().stream()
          .map(node -> sender.send(GpuTrace.heartbeat(node, round)))
          .toList()
          .forEach(Futures::join);
    } while (!Background.endsWithin(HEARTBEAT_MS, done));
  }

  /** Topics have no common order, so a pod sent sooner might meet only some of the nodes. */
  private void awaitNodes() {
    CompletableFuture<Void> registered = new CompletableFuture<>();
    String key = Keys.poolStatus(configuration.getPool());
    try (Follower unused =
        Follower.start(
            connection,
            Reading.of(connection.topics().status()).keys(key::equals),
            entry -> {
              if (entry.value() != null
                  && entry.value().getSummary().getNodes() == trace.nodes().size()) {
                registered.complete(null);
              }
            })) {
      if (!Background.endsWithin(PATIENCE.toMillis(), registered)) {
        throw Failure.unreachable("the nodes were not all registered within five minutes");
      }
    }
  }

  /** The last pod's answer shows that the scheduler has read them all. */
  private void submitPods(IntConsumer progress) {
    List<CompletableFuture<?>> sent = new ArrayList<>();
    for (JobSpec pod : trace.pods()) {
      if (sent.size() < trace.pods().size() - 1) {
        sent.add(sender.send(GpuTrace.submission(pod)));
      } else {
        sent.forEach(Futures::join);
        requester.await(GpuTrace.submission(pod), PATIENCE);
      }
      progress.accept(sent.size());
    }
  }

  /** Passes may go on after the last answer. They are over once the pool's events have stopped. */
  private void awaitQuiet(JobSpec anyPod) {
    Command question = Messages.envelope(configuration.getPool());
    question.setWhy(Why.newBuilder().setJob(anyPod.getName()).build());
    long before;
    long sequence = requester.await(question, PATIENCE).getSequence();
    do {
      before = sequence;
      Background.pause(QUIET_MS);
      sequence = requester.await(question, PATIENCE).getSequence();
    } while (sequence != before);
  }

  private <T extends SpecificRecord> List<T> readAll(Topic<T> topic) {
    List<T> values = new ArrayList<>();
    try (TopicReader<T> reader =
        new TopicReader<>(
            connection,
            Reading.of(topic),
            entry -> Optional.ofNullable(entry.value()).ifPresent(values::add))) {
      reader.readToEnd();
    }
    return values;
  }
}
