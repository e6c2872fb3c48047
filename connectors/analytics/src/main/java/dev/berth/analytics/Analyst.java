package dev.berth.analytics;

import dev.berth.kafka.Connection;
import dev.berth.schemas.SetupException;
import dev.berth.schemas.host.Daemons;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Answers many callers from one copy of the event log, on one thread and in the order that they
 * asked. It costs nothing until the first question. A long reading goes on after its caller has
 * been told to come back.
 */
public final class Analyst implements AutoCloseable {
  private static final LogMirror.Bounds BOUNDS =
      new LogMirror.Bounds(
          2L << 30,
          25_000,
          10_000,
          Map.of("memory_limit", "512MiB", "max_temp_directory_size", "2GiB", "threads", "1"));

  /** The answer is not ready, and the work towards it goes on. */
  public static final class NotYet extends Exception {
    private static final long serialVersionUID = 1;

    private NotYet(String message) {
      super(message);
    }
  }

  private final Connection connection;
  private final Duration patience;
  private final ThreadPoolExecutor thread =
      new ThreadPoolExecutor(
          1, 1, 0, TimeUnit.SECONDS, new LinkedBlockingQueue<>(), Daemons.named("berth-analyst"));

  private volatile @Nullable LogMirror mirror;
  private volatile boolean reading;

  /** Why the last reading failed, which its caller may not have stayed to hear. */
  private volatile @Nullable RuntimeException failure;

  /** The copy is new enough for questions that were asked before this. */
  private long servesUntilNs = System.nanoTime();

  /**
   * @param patience how long a question waits for the copy, and for the questions before it
   */
  public Analyst(Connection connection, Duration patience) {
    this.connection = connection;
    this.patience = patience;
  }

  public Report report(Report.Query query) throws NotYet, InterruptedException {
    return ask(true, copy -> copy.report(query));
  }

  /** Only a first page needs the latest events, since later ones go back in time. */
  public History history(History.Query query) throws NotYet, InterruptedException {
    return ask(query.cursor() == null, copy -> copy.history(query));
  }

  private <T> T ask(boolean latest, Function<LogMirror, T> question)
      throws NotYet, InterruptedException {
    long askedNs = System.nanoTime();
    // Set by the thread as it begins to answer, or by the caller as it gives up.
    AtomicBoolean settled = new AtomicBoolean();
    Future<Optional<T>> answer =
        thread.submit(
            () -> {
              LogMirror copy = caughtUp(latest, askedNs);
              return settled.getAndSet(true) ? Optional.empty() : Optional.of(question.apply(copy));
            });
    try {
      try {
        return answer.get(patience.toMillis(), TimeUnit.MILLISECONDS).orElseThrow();
      } catch (TimeoutException e) {
        if (settled.getAndSet(true)) {
          return answer.get().orElseThrow();
        }
        answer.cancel(false);
        thread.purge();
        throw notYet();
      }
    } catch (ExecutionException e) {
      throw e.getCause() instanceof RuntimeException known
          ? known
          : new SetupException("cannot read the event log: " + SetupException.causeOf(e), e);
    }
  }

  private NotYet notYet() {
    RuntimeException last = failure;
    if (last != null) {
      throw new SetupException(
          "the gateway is reading the event log again, after this: " + last.getMessage(), last);
    }
    LogMirror copy = mirror;
    return new NotYet(
        reading
            ? "the gateway is reading the event log, and has %d events so far"
                .formatted(copy == null ? 0 : copy.eventsRead())
            : "the gateway is answering other questions about the past");
  }

  /** One reading serves all who had asked before it began. */
  private LogMirror caughtUp(boolean latest, long askedNs) {
    reading = true;
    try {
      LogMirror copy = mirror;
      if (copy == null) {
        copy = new LogMirror(connection, BOUNDS);
        mirror = copy;
      }
      if (!copy.hasCopy() || (latest && askedNs - servesUntilNs >= 0)) {
        long startNs = System.nanoTime();
        boolean first = !copy.hasCopy();
        copy.catchUp();
        // If keeping up takes longer than callers wait, they would never be answered. So such a
        // reading also serves them when they come back.
        long endNs = System.nanoTime();
        boolean slow = !first && endNs - startNs > patience.toNanos();
        servesUntilNs = slow ? endNs + patience.toNanos() : startNs;
        failure = null;
      }
      return copy;
    } catch (RuntimeException e) {
      failure = e;
      throw e;
    } finally {
      reading = false;
    }
  }

  @Override
  public void close() {
    thread.shutdownNow();
    try {
      var unused = thread.awaitTermination(3, TimeUnit.SECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    LogMirror copy = mirror;
    if (copy != null) {
      copy.close();
    }
  }
}
