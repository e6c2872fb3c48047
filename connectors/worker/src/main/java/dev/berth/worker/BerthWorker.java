package dev.berth.worker;

import dev.berth.client.BerthException;
import dev.berth.kafka.Transport;
import dev.berth.link.NodeLease;
import dev.berth.link.NodeLink;
import dev.berth.schemas.SetupException;
import dev.berth.schemas.host.RelayThreads;
import dev.berth.schemas.spec.Refusal;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;

/**
 * Makes an application a node of a pool, which runs jobs with a {@code handler} on threads of its
 * own. It needs no disk, and keeps the JVM alive until it is closed.
 *
 * <pre>{@code
 * try (BerthWorker worker = BerthWorker.start(settings, Map.of("resize", task -> shrink(task.input())))) {
 *   ...
 * }
 * }</pre>
 */
public final class BerthWorker implements AutoCloseable {
  private static final long HEARTBEAT_MS = 1_000;
  private static final long INTERRUPTED_MS = 3_000;
  private static final long LAST_WORDS_MS = 5_000;

  private final WorkerSettings settings;
  private final NodeLink link;

  private final HandlerCalls calls;
  private boolean closed;

  private BerthWorker(Map<String, String> given, Map<String, Handler> handlers) {
    settings = WorkerSettings.of(given, handlers.keySet());
    LongSupplier clockMs = () -> TimeUnit.NANOSECONDS.toMillis(System.nanoTime());
    NodeLease lease = new NodeLease(clockMs, NodeLease.NEVER, sentMs -> {});
    link =
        new NodeLink(
            Transport.open(given, null), settings.pool(), settings.self(), HEARTBEAT_MS, lease);
    calls =
        new HandlerCalls(
            Map.copyOf(handlers), new RelayThreads("berth-handler"), link, lease, clockMs);
    try {
      link.start(calls);
      link.awaitFirstHeartbeat();
    } catch (RuntimeException e) {
      link.close();
      throw e;
    }
    Thread keepAlive =
        new Thread(() -> link.ended().exceptionally(failure -> null).join(), "berth-worker");
    keepAlive.setDaemon(false);
    keepAlive.start();
  }

  /**
   * Joins the pool, and returns once Kafka has the first heartbeat. The settings are a client's,
   * and:
   *
   * <ul>
   *   <li>{@code berth.cpu}: what it offers, by default the JVM's processors. A job takes 1 unless
   *       it says otherwise, so this is how many run at once;
   *   <li>{@code berth.memory}: by default the JVM's largest heap;
   *   <li>{@code berth.labels}: for constraints, like {@code zone=a,disk=ssd};
   *   <li>{@code berth.node}: its name, by default the host's with a random ending;
   *   <li>{@code berth.grace}: how long {@link #close} lets handlers finish, by default {@code
   *       20s}.
   * </ul>
   *
   * @throws BerthException for bad settings, or if Kafka is out of reach or denies access
   */
  public static BerthWorker start(Map<String, String> settings, Map<String, Handler> handlers) {
    try {
      return new BerthWorker(settings, handlers);
    } catch (SetupException | Refusal e) {
      throw new BerthException(e.getMessage(), e);
    }
  }

  /** Its name in {@code berth nodes}. */
  public String node() {
    return settings.self().getNode();
  }

  /** Why the scheduler is refusing it, if it is, as for an unknown pool or a name that is taken. */
  public Optional<String> refusal() {
    return link.refusal();
  }

  /**
   * Takes no more jobs, lets those that run finish within {@code berth.grace}, interrupts the rest
   * and leaves the pool. What did not finish runs elsewhere, at no cost in retries.
   */
  @Override
  public synchronized void close() {
    if (closed) {
      return;
    }
    closed = true;
    link.execute(calls::beginClosing);
    link.awaitAtMost(calls.drained(), settings.graceMs());
    link.execute(calls::handBack);
    link.awaitAtMost(calls.drained(), INTERRUPTED_MS);
    link.execute(calls::leave);
    link.awaitAtMost(link.flush(), LAST_WORDS_MS);
    link.close();
  }
}
