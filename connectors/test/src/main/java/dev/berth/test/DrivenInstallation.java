package dev.berth.test;

import dev.berth.avro.Command;
import dev.berth.avro.Heartbeat;
import dev.berth.avro.JobOutcome;
import dev.berth.avro.Placement;
import dev.berth.kafka.Entry;
import dev.berth.kafka.InProcess;
import dev.berth.kafka.Listener;
import dev.berth.kafka.Reading;
import dev.berth.kafka.Transport;
import dev.berth.schemas.SetupException;
import dev.berth.schemas.wire.Topic;
import dev.berth.schemas.wire.Topics;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.apache.avro.specific.SpecificRecord;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.streams.TopologyTestDriver;
import org.apache.kafka.streams.test.TestRecord;
import org.jspecify.annotations.Nullable;

/**
 * Stands in for the broker between the real topology and real clients and workers. Whichever thread
 * sends a command also runs the scheduler, and delivers what that writes.
 */
final class DrivenInstallation implements Installation {
  private static final AtomicInteger NUMBERS = new AtomicInteger();
  private static final Topics TOPICS = DrivenTopics.TOPICS;

  private final String address = InProcess.SCHEME + "berth-" + NUMBERS.incrementAndGet();
  private final DrivenTopics topics;
  private final Duration patience;
  private final Runnable withdraw;
  private final List<Subscription<?>> subscriptions = new CopyOnWriteArrayList<>();

  /** Of each live worker, by its name. */
  private final Map<String, Command> lastHeartbeats = new TreeMap<>();

  /** Until when the answer to each placement or stop order is waited for. */
  private final Map<String, Long> awaitedUntilNs = new HashMap<>();

  private final IdentityHashMap<TopologyTestDriver, Map<Topic<?>, Integer>> exchanged =
      new IdentityHashMap<>();
  private boolean closed;

  DrivenInstallation(Path directory, Duration patience) {
    this.topics = new DrivenTopics(directory);
    this.patience = patience;
    subscriptions.add(new Subscription<>(Reading.of(TOPICS.placements()), this::placed, 0));
    withdraw = InProcess.offer(address, Port::new);
  }

  @Override
  public Map<String, String> settings() {
    return Map.of("bootstrap.servers", address, "schema.registry.url", address);
  }

  /** Every application's topic is there already. */
  @Override
  public void addProducer(String name) {
    TOPICS.producer(name);
  }

  synchronized Instant now() {
    return topics.now();
  }

  /** Stops at each instant at which something is due, and lets the handlers run there. */
  synchronized void advance(Duration time) {
    long untilMs = now().plus(time).toEpochMilli();
    settle();
    while (now().toEpochMilli() < untilMs) {
      topics.setClock(Instant.ofEpochMilli(Math.min(untilMs, topics.nextTimerMs())));
      // Workers go by the real clock, and would seem to have fallen silent.
      lastHeartbeats.values().forEach(heartbeat -> topics.send(TOPICS.heartbeats(), heartbeat));
      deliver();
      settle();
    }
  }

  /** Waits until each handler has returned, or has had its time. */
  synchronized void settle() {
    try {
      while (!awaitedUntilNs.isEmpty()) {
        TimeUnit.NANOSECONDS.timedWait(
            this, Collections.min(awaitedUntilNs.values()) - System.nanoTime());
        awaitedUntilNs.values().removeIf(untilNs -> untilNs - System.nanoTime() <= 0);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException("interrupted while handlers ran", e);
    }
  }

  private void placed(Entry<Placement> entry) {
    awaitedUntilNs.compute(
        entry.key(),
        (key, before) -> entry.value() == null ? null : System.nanoTime() + patience.toNanos());
    notifyAll();
  }

  synchronized List<JobOutcome> outcomes() {
    settle();
    List<JobOutcome> all = new ArrayList<>();
    topics.read(Reading.of(TOPICS.outcomes()), 0, entry -> all.add(entry.value()));
    return all;
  }

  synchronized void exchange(TopologyTestDriver application) {
    do {
      takeCommands(application);
      settle();
    } while (giveAnswers(application));
  }

  private void takeCommands(TopologyTestDriver application) {
    for (String topic : List.copyOf(application.producedTopicNames())) {
      if (TOPICS.producerOf(topic) != null
          || TOPICS.inputs().stream().anyMatch(input -> input.name().equals(topic))) {
        application
            .createOutputTopic(topic, new ByteArrayDeserializer(), new ByteArrayDeserializer())
            .readValuesToList()
            .forEach(value -> topics.send(topic, value));
      }
    }
    deliver();
  }

  /** Returns whether there were any. */
  private boolean giveAnswers(TopologyTestDriver application) {
    Map<Topic<?>, Integer> offsets =
        exchanged.computeIfAbsent(application, unused -> new HashMap<>());
    boolean any = false;
    for (Topic<?> topic : List.of(TOPICS.replies(), TOPICS.rejections(), TOPICS.outcomes())) {
      List<TestRecord<String, byte[]>> all = topics.records(topic);
      List<TestRecord<String, byte[]>> fresh =
          List.copyOf(all.subList(offsets.getOrDefault(topic, 0), all.size()));
      offsets.put(topic, all.size());
      any |= !fresh.isEmpty();
      try {
        application
            .createInputTopic(topic.name(), new StringSerializer(), new ByteArraySerializer())
            .pipeRecordList(fresh);
      } catch (IllegalArgumentException e) {
        // The driver has no other way to tell that its topology does not read the topic.
        if (!String.valueOf(e.getMessage()).startsWith("Unknown topic")) {
          throw e;
        }
      }
    }
    return any;
  }

  private synchronized CompletableFuture<Long> send(Topic<Command> topic, Command command) {
    if (closed) {
      return CompletableFuture.failedFuture(
          new SetupException("the test at " + address + " is over"));
    }
    Heartbeat heartbeat = command.getHeartbeat();
    if (heartbeat != null) {
      Command bare =
          Command.newBuilder(command)
              .setHeartbeat(
                  Heartbeat.newBuilder(heartbeat).setReports(List.of()).setComplete(false).build())
              .build();
      lastHeartbeats.compute(
          heartbeat.getNode(), (name, before) -> heartbeat.getLeft() ? null : bare);
    }
    topics.send(topic, command);
    deliver();
    return CompletableFuture.completedFuture(now().toEpochMilli());
  }

  private void deliver() {
    topics.finishWork();
    subscriptions.forEach(Subscription::deliver);
  }

  @Override
  public synchronized void close() {
    closed = true;
    withdraw.run();
    topics.close();
  }

  private final class Subscription<T extends SpecificRecord> implements Transport.Following {
    private final Reading<T> reading;
    private final Listener<T> listener;
    private int offset;

    Subscription(Reading<T> reading, Listener<T> listener, int offset) {
      this.reading = reading;
      this.listener = listener;
      this.offset = offset;
    }

    void deliver() {
      offset = topics.read(reading, offset, listener::onEntry);
      listener.onPolled();
    }

    /** It has, from the start. */
    @Override
    public void awaitCaughtUp(Duration timeout) {}

    @Override
    public void close() {
      subscriptions.remove(this);
    }
  }

  private final class Port implements Transport {
    private final @Nullable String producer;
    private final @Nullable Topic<Command> own;

    Port(@Nullable String producer) {
      this.producer = producer;
      this.own = producer == null ? null : TOPICS.producer(producer);
    }

    @Override
    public Topics topics() {
      return TOPICS;
    }

    @Override
    public @Nullable String producer() {
      return producer;
    }

    @Override
    public CompletableFuture<Long> send(Command command) {
      return DrivenInstallation.this.send(
          own != null ? own : TOPICS.topicFor(command).orElse(TOPICS.submissions()), command);
    }

    @Override
    public <T extends SpecificRecord> Following follow(Reading<T> reading, Listener<T> listener) {
      synchronized (DrivenInstallation.this) {
        Subscription<T> subscription =
            new Subscription<>(
                reading,
                listener,
                reading.start() instanceof Reading.Start.End
                    ? topics.records(reading.topic()).size()
                    : 0);
        subscriptions.add(subscription);
        subscription.deliver();
        listener.onCaughtUp();
        return subscription;
      }
    }

    @Override
    public <T extends SpecificRecord> void read(
        Reading<T> reading, long sinceMs, Consumer<Entry<T>> taker) {
      synchronized (DrivenInstallation.this) {
        topics.read(reading, 0, taker);
      }
    }

    @Override
    public void close() {}
  }
}
