package dev.berth.streams;

import dev.berth.kafka.Connection;
import dev.berth.kafka.Futures;
import dev.berth.kafka.TopicSetup;
import dev.berth.schemas.SetupException;
import dev.berth.schemas.UnreachableException;
import dev.berth.schemas.spec.Durations;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.streams.CloseOptions;
import org.apache.kafka.streams.KafkaStreams;

/**
 * One running scheduler. Any number may share an installation: Kafka Streams spreads the partitions
 * over them, each with its pools, and moves a partition when its scheduler stops or dies.
 */
public final class Scheduler implements AutoCloseable {
  private static final Duration CLOSE_TIMEOUT = Duration.ofSeconds(15);

  private final Installation installation;
  private final KafkaStreams streams;
  private final Supervisor supervisor = new Supervisor();
  private final Fencer fencer;

  private Scheduler(Installation installation, KafkaStreams streams, Admin admin, String group) {
    this.installation = installation;
    this.streams = streams;
    this.fencer = new Fencer(admin, group, supervisor::rebalancing);
    streams.setUncaughtExceptionHandler(supervisor);
    streams.setGlobalStateRestoreListener(supervisor);
    streams.setStandbyUpdateListener(new Rehearsal(installation.formats()));
    streams.setStateListener(
        (next, last) -> {
          supervisor.onChange(next);
          fencer.wake();
        });
  }

  /**
   * Creates the topics that are missing and starts, without waiting for the state to be restored.
   *
   * @throws SetupException if Kafka, the registry, the topics or the directory cannot be used
   */
  public static Scheduler start(Connection connection, SchedulerSettings settings) {
    int partitions = TopicSetup.create(connection, settings.partitions(), settings.replication());
    Formats formats = new Formats(connection.topics(), connection.registry());
    Installation installation =
        new Installation(formats, partitions, new Meters(), InstantSource.system());
    Admin admin = connection.admin();
    try {
      Properties config = StreamsSettings.of(connection, settings, partitions, admin);
      KafkaStreams streams =
          new KafkaStreams(SchedulerTopology.of(installation), config, installation.pacer());
      Scheduler scheduler =
          new Scheduler(installation, streams, admin, StreamsSettings.applicationId(connection));
      streams.start();
      return scheduler;
    } catch (RuntimeException e) {
      admin.close(Duration.ZERO);
      formats.close();
      throw e instanceof KafkaException ? explain(e, settings) : e;
    }
  }

  private static SetupException explain(RuntimeException failure, SchedulerSettings settings) {
    String cause = SetupException.causeOf(failure);
    return new SetupException(
        cause.contains("same state directory")
            ? "another scheduler is using %s; stop it or choose another directory"
                .formatted(settings.dataDir())
            : "cannot start the scheduler: %s; check its settings".formatted(cause),
        failure);
  }

  /**
   * Returns once the scheduler has been ready.
   *
   * @throws SetupException if it fails first, or at the timeout
   */
  public void awaitReady(Duration timeout) {
    Health reached =
        Futures.join(
            supervisor
                .started
                .copy()
                .completeOnTimeout(Health.STARTING, timeout.toMillis(), TimeUnit.MILLISECONDS));
    if (reached == Health.FAILED) {
      throw new SetupException(supervisor.failure.join());
    }
    if (reached != Health.READY) {
      throw new UnreachableException(
          "the scheduler is still %s after %s; check that Kafka is running, and see the log"
              .formatted(health().code(), Durations.format(timeout.toMillis())),
          null);
    }
  }

  public Health health() {
    return supervisor.health();
  }

  /** Completes, with one line that gives the cause, if the scheduler ever fails for good. */
  public CompletableFuture<String> failure() {
    return supervisor.failure.copy();
  }

  /** Counters and gauges, by their Prometheus names. */
  public Map<String, Double> metrics() {
    return installation.meters().read();
  }

  /** Commits and leaves the group, so that another scheduler takes over without waiting. */
  @Override
  public void close() {
    streams.close(
        CloseOptions.groupMembershipOperation(CloseOptions.GroupMembershipOperation.LEAVE_GROUP)
            .withTimeout(CLOSE_TIMEOUT));
    fencer.close();
    installation.formats().close();
  }
}
