package dev.berth.cli.interop;

import dev.berth.avro.ConfigurePool;
import dev.berth.avro.JobSpec;
import dev.berth.avro.JobStatus;
import dev.berth.avro.PoolSpec;
import dev.berth.avro.TaskSpec;
import dev.berth.cli.testing.Dev;
import dev.berth.client.BerthClient;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** Short ways to use the Java client. */
final class Jobs {
  static final Duration PATIENCE = Duration.ofMinutes(2);

  private Jobs() {}

  static JobSpec.Builder job(String name, String command) {
    TaskSpec task =
        TaskSpec.newBuilder().setCommand(command).setResources(Map.of("cpu", 100L)).build();
    return JobSpec.newBuilder().setName(name).setTask(task);
  }

  static JobStatus awaitEnd(BerthClient client, String job) {
    return client
        .follow(job, status -> {})
        .orTimeout(PATIENCE.toSeconds(), TimeUnit.SECONDS)
        .join();
  }

  /** A client for a new pool of the shared {@code berth dev}. */
  static BerthClient createPool(String pool) {
    Dev dev = Dev.shared();
    BerthClient client =
        BerthClient.connect(
            Map.of(
                "bootstrap.servers", dev.kafka(),
                "schema.registry.url", dev.registry(),
                "berth.pool", pool));
    client.send(
        client.command().setConfigure(new ConfigurePool(PoolSpec.newBuilder().build())).build());
    return client;
  }
}
