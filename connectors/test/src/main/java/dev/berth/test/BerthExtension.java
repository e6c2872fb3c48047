package dev.berth.test;

import dev.berth.avro.JobOutcome;
import dev.berth.client.BerthClient;
import dev.berth.worker.BerthWorker;
import dev.berth.worker.Handler;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.utils.Utils;
import org.apache.kafka.streams.TopologyTestDriver;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;

/**
 * Gives each test a scheduler of its own: the real topology under {@link TopologyTestDriver}, with
 * no broker. Its clock stands still until the test moves it. Only handlers run, not commands.
 *
 * <pre>
 * &#64;RegisterExtension
 * final BerthExtension berth = new BerthExtension().handler("resize", task -&gt; shrink(task.input()));
 *
 * Reply reply = berth.client().submit(JobBuilder.handler("resize").delay(Duration.ofHours(1)).build());
 * berth.advance(Duration.ofHours(1));
 * JobOutcome outcome = berth.client().outcome(reply).join();
 * </pre>
 *
 * <p>Under {@code @ExtendWith}, a test may take it or its {@link BerthClient} as a parameter.
 */
public final class BerthExtension
    implements BeforeEachCallback, AfterEachCallback, ParameterResolver {
  private static final String WORKER_CPU = "64";

  private final Map<String, Handler> handlers = new HashMap<>();
  private final Deque<AutoCloseable> parts = new ArrayDeque<>();
  private boolean broker;
  private Duration patience = Duration.ofSeconds(2);
  private @Nullable String producer;
  private @Nullable Installation installation;
  private @Nullable BerthClient client;

  /**
   * Has a worker run this handler: in every test, or if one is running, in that one from now on.
   */
  public BerthExtension handler(String name, Handler handler) {
    if (installation == null) {
      handlers.put(name, handler);
    } else {
      startWorker(Map.of(name, handler));
    }
    return this;
  }

  /** Makes an application's own topic, and puts its name in {@link #settings}. */
  public BerthExtension producer(String name) {
    producer = name;
    return this;
  }

  /**
   * How long {@link #advance}, {@link #exchange} and {@link #outcomes} wait for a handler to return
   * before they take it for one that runs on. It is 2 s of real time unless set.
   */
  public BerthExtension patience(Duration time) {
    patience = time;
    return this;
  }

  /**
   * Runs on an embedded broker and the real clock instead, so that any Kafka client can join in.
   */
  public BerthExtension withBroker() {
    broker = true;
    return this;
  }

  /** For the application's own {@code BerthClient}, {@code BerthWorker} and {@code BerthSerdes}. */
  public Map<String, String> settings() {
    Map<String, String> settings = new HashMap<>(running().settings());
    if (producer != null) {
      settings.put("berth.producer", producer);
    }
    return settings;
  }

  public synchronized BerthClient client() {
    if (client == null) {
      client = own(BerthClient.connect(settings()));
    }
    return client;
  }

  /** The scheduler's time. */
  public Instant now() {
    return broker ? Instant.now() : driven().now();
  }

  /** Moves the clock. All that falls due on the way happens, in order, before this returns. */
  public void advance(Duration time) {
    if (time.isNegative()) {
      throw new IllegalArgumentException("the clock cannot go back, found " + time);
    }
    driven().advance(time);
  }

  /** The records of the outcomes topic, once the handlers that run have returned. */
  public List<JobOutcome> outcomes() {
    return driven().outcomes();
  }

  /**
   * Carries the commands that a Kafka Streams application has written to Berth, and the outcomes,
   * replies and rejections that it reads back to it, until neither has anything left to say.
   */
  public void exchange(TopologyTestDriver application) {
    driven().exchange(application);
  }

  @Override
  public void beforeEach(ExtensionContext context) throws IOException {
    Path directory = Files.createTempDirectory("berth-test");
    own(() -> Utils.delete(directory.toFile()));
    installation =
        own(
            broker
                ? new BrokerInstallation(directory)
                : new DrivenInstallation(directory, patience));
    if (producer != null) {
      installation.addProducer(producer);
    }
    if (!handlers.isEmpty()) {
      startWorker(handlers);
    }
  }

  private void startWorker(Map<String, Handler> its) {
    Map<String, String> settings = settings();
    settings.putAll(Map.of("berth.cpu", WORKER_CPU, "berth.memory", "1Ti", "berth.grace", "0s"));
    own(BerthWorker.start(settings, its));
  }

  @Override
  public void afterEach(ExtensionContext context) throws Exception {
    installation = null;
    client = null;
    while (!parts.isEmpty()) {
      parts.pop().close();
    }
  }

  @Override
  public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
    return Set.of(BerthExtension.class, BerthClient.class)
        .contains(parameter.getParameter().getType());
  }

  @Override
  public Object resolveParameter(ParameterContext parameter, ExtensionContext context) {
    return parameter.getParameter().getType() == BerthClient.class ? client() : this;
  }

  private <T extends AutoCloseable> T own(T part) {
    parts.push(part);
    return part;
  }

  private Installation running() {
    if (installation == null) {
      throw new IllegalStateException(
          "no test is running; annotate the field with @RegisterExtension");
    }
    return installation;
  }

  private DrivenInstallation driven() {
    if (running() instanceof DrivenInstallation driven) {
      return driven;
    }
    throw new IllegalStateException(
        "with a broker, time is real and the topics are Kafka's; use client()");
  }
}
