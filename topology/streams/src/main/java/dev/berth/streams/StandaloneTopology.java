package dev.berth.streams;

import dev.berth.engine.Engine;
import dev.berth.engine.io.Outputs;
import dev.berth.engine.io.Store;
import dev.berth.schemas.wire.SchemaSource;
import dev.berth.schemas.wire.Topics;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.Topology;

/**
 * The scheduler's topology with no broker behind it, on topics of one partition:
 *
 * <pre>
 * new TopologyTestDriver(berth.topology(), berth.config(directory), clock.instant())
 * </pre>
 *
 * <p>Move the clock and the driver's wall clock together. {@link Scheduler} runs the same topology
 * on Kafka.
 */
public final class StandaloneTopology implements AutoCloseable {
  private static final TopicLayout ONE_PARTITION = new TopicLayout(1, 1, false, 1, 1, 1);

  final SchedulerContext context;
  private final Map<String, Engine> engines = new HashMap<>();

  /**
   * Registers the topics' schemas. Status follows each change at once, so the clock may stand
   * still.
   */
  public StandaloneTopology(Topics topics, SchemaSource registry, InstantSource clock) {
    this(topics, registry, clock, 0);
  }

  StandaloneTopology(
      Topics topics, SchemaSource registry, InstantSource clock, long longestStatusRestMs) {
    context =
        SchedulerContext.of(
            new ValueFormats(topics, registry), clock, this::open, longestStatusRestMs);
  }

  private Engine open(String pool, Store state, Store requests, Outputs outputs) {
    Engine engine = Engine.open(pool, state, requests, outputs);
    engines.put(pool, engine);
    return engine;
  }

  /** When time alone next gives a pool something to do, leases aside, or {@link Long#MAX_VALUE}. */
  public long nextTimerMs(String pool) {
    Engine engine = engines.get(pool);
    return engine == null ? Long.MAX_VALUE : engine.nextTimerMs();
  }

  public Topology topology() {
    return SchedulerTopology.of(context, ONE_PARTITION);
  }

  public Properties config(Path stateDir) {
    Properties config = new Properties();
    config.put(StreamsConfig.APPLICATION_ID_CONFIG, context.formats().topics().schedulerGroup());
    config.put(StreamsConfig.STATE_DIR_CONFIG, stateDir.toString());
    config.put(StreamsConfig.PROCESSING_GUARANTEE_CONFIG, StreamsConfig.EXACTLY_ONCE_V2);
    return config;
  }

  @Override
  public void close() {
    context.formats().close();
  }
}
