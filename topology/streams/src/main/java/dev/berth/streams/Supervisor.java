package dev.berth.streams;

import dev.berth.engine.io.NewerFormatException;
import dev.berth.schemas.SetupException;
import java.util.ArrayDeque;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.AuthenticationException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.FencedInstanceIdException;
import org.apache.kafka.streams.KafkaStreams.State;
import org.apache.kafka.streams.errors.StreamsUncaughtExceptionHandler;
import org.apache.kafka.streams.processor.StateRestoreListener;
import org.jspecify.annotations.Nullable;

/**
 * Follows Kafka Streams to tell the scheduler's health, and decides what a fault leads to.
 *
 * <p>A thread that fails has its transaction aborted and is replaced, which rebuilds its engines
 * from the stores. The scheduler gives up if that keeps happening, or if no retry could help.
 */
final class Supervisor implements StreamsUncaughtExceptionHandler, StateRestoreListener {
  private static final int MAX_FAULTS = 5;
  private static final long FAULT_WINDOW_NS = TimeUnit.MINUTES.toNanos(5);

  final CompletableFuture<String> failure = new CompletableFuture<>();
  final CompletableFuture<Health> started = new CompletableFuture<>();

  private final ArrayDeque<Long> faultsNs = new ArrayDeque<>();
  private volatile State state = State.CREATED;
  private volatile boolean restored;

  Health health() {
    if (failure.isDone() || state.hasStartedOrFinishedShuttingDown()) {
      return Health.FAILED;
    }
    if (state == State.RUNNING) {
      return Health.READY;
    }
    return restored || started.isDone() ? Health.RESTORING : Health.STARTING;
  }

  boolean rebalancing() {
    return state == State.REBALANCING;
  }

  void onChange(State next) {
    state = next;
    if (next == State.RUNNING) {
      started.complete(Health.READY);
    } else if (next == State.ERROR) {
      fail("the scheduler has stopped; see its log for the cause");
    }
  }

  @Override
  public synchronized StreamThreadExceptionResponse handle(Throwable fault) {
    long nowNs = System.nanoTime();
    faultsNs.removeIf(earlierNs -> nowNs - earlierNs > FAULT_WINDOW_NS);
    faultsNs.add(nowNs);
    String lasting = lastingCause(fault);
    if (lasting == null && faultsNs.size() < MAX_FAULTS) {
      return StreamThreadExceptionResponse.REPLACE_THREAD;
    }
    fail(
        lasting != null
            ? lasting
            : "the scheduler stopped after %d faults in 5 minutes, the last: %s; see its log"
                .formatted(MAX_FAULTS, SetupException.causeOf(fault)));
    return StreamThreadExceptionResponse.SHUTDOWN_CLIENT;
  }

  private static @Nullable String lastingCause(Throwable fault) {
    for (Throwable cause = fault; cause != null; cause = cause.getCause()) {
      if (cause instanceof NewerFormatException || cause instanceof SetupException) {
        return cause.getMessage();
      }
      if (cause instanceof AuthorizationException || cause instanceof AuthenticationException) {
        return "Kafka denied the scheduler access (%s); check its credentials and ACLs"
            .formatted(cause.getMessage());
      }
      if (cause instanceof FencedInstanceIdException) {
        return "another scheduler runs on a copy of this data directory; give each an empty one";
      }
      if (cause instanceof OutOfMemoryError) {
        return "the scheduler ran out of memory; give it a larger heap with -Xmx";
      }
    }
    return null;
  }

  private void fail(String line) {
    failure.complete(line);
    started.complete(Health.FAILED);
  }

  @Override
  public void onRestoreStart(TopicPartition changelog, String store, long from, long to) {
    restored = true;
  }

  @Override
  public void onBatchRestored(TopicPartition changelog, String store, long offset, long records) {}

  @Override
  public void onRestoreEnd(TopicPartition changelog, String store, long records) {}
}
