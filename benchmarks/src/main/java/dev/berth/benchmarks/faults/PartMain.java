package dev.berth.benchmarks.faults;

import dev.berth.agent.Agent;
import dev.berth.agent.AgentSettings;
import dev.berth.embedded.Broker;
import dev.berth.embedded.DevRegistry;
import dev.berth.example.InvoiceWorker;
import dev.berth.example.OrderApp;
import dev.berth.kafka.Connection;
import dev.berth.streams.Scheduler;
import dev.berth.streams.SchedulerSettings;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;

/**
 * One process of the fault run: {@code KIND DATA KAFKA_PORT REGISTRY_PORT}. It ends when its stdin
 * does, so that a run which is itself killed leaves nothing behind.
 */
final class PartMain {
  static final String READY = "the part is ready";
  static final String LOOPBACK = "127.0.0.1";

  private static final long SLOTS = 16;
  private static final Duration PATIENCE = Duration.ofMinutes(5);

  private PartMain() {}

  static Connection connection(int kafkaPort, int registryPort) {
    return Connection.of(settings(kafkaPort, registryPort));
  }

  private static Map<String, String> settings(int kafkaPort, int registryPort) {
    return new HashMap<>(
        Map.of(
            "bootstrap.servers",
            LOOPBACK + ":" + kafkaPort,
            "schema.registry.url",
            "http://" + LOOPBACK + ":" + registryPort));
  }

  public static void main(String[] arguments) throws InterruptedException {
    Path data = Path.of(arguments[1]);
    int kafkaPort = Integer.parseInt(arguments[2]);
    int registryPort = Integer.parseInt(arguments[3]);
    Connection connection = connection(kafkaPort, registryPort);
    List<Agent> agents = new CopyOnWriteArrayList<>();
    Thread.setDefaultUncaughtExceptionHandler((thread, failure) -> fail(failure));
    Runnable stopTasks = () -> agents.parallelStream().forEach(Agent::stopTasks);
    Runtime.getRuntime().addShutdownHook(new Thread(stopTasks));
    new Thread(PartMain::endWithInput).start();
    switch (Part.Kind.valueOf(arguments[0])) {
      case BROKER -> Broker.start(new Broker.Settings(data, kafkaPort));
      case REGISTRY ->
          DevRegistry.start(new DevRegistry.Settings(connection.bootstrap(), registryPort));
      case SCHEDULER -> {
        Scheduler scheduler =
            Scheduler.start(
                connection, new SchedulerSettings(data, ProcessCluster.PARTITIONS, 1, 1));
        var unused =
            scheduler.failure().thenAccept(cause -> fail(new IllegalStateException(cause)));
        scheduler.awaitReady(PATIENCE);
      }
      case ORDER_APP -> {
        Map<String, String> settings = settings(kafkaPort, registryPort);
        settings.put("state.dir", data.toString());
        // So that it takes its own place in the group, with no wait for its last session to end.
        settings.put("group.instance.id", "app");
        OrderApp.start(settings);
      }
      case INVOICE_WORKER -> {
        Map<String, String> settings = settings(kafkaPort, registryPort);
        settings.put("berth.cpu", Long.toString(SLOTS));
        InvoiceWorker.start(settings);
      }
      case AGENT ->
          ProcessCluster.POOLS.forEach(pool -> agents.add(startAgent(connection, data, pool)));
    }
    System.out.println(READY);
    agents.forEach(agent -> new Thread(agent::awaitEnd).start());
  }

  private static Agent startAgent(Connection connection, Path data, String pool) {
    return Agent.start(
        connection,
        AgentSettings.in(data.resolve(pool))
            .pool(pool)
            .node(data.getFileName().toString())
            .address(LOOPBACK)
            .resources(Map.of("cpu", SLOTS * 1000))
            .runAsCaller(true)
            .build());
  }

  private static void fail(Throwable failure) {
    failure.printStackTrace(System.err);
    Runtime.getRuntime().halt(1);
  }

  private static void endWithInput() {
    try {
      System.in.readAllBytes();
    } catch (IOException e) {
      System.err.println("stdin has gone: " + e);
    }
    System.exit(0);
  }
}
