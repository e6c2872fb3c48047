package dev.berth.streams;

import dev.berth.engine.io.NewerFormatException;
import dev.berth.schemas.SetupException;
import java.util.ArrayDeque;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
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
final class StreamsSupervisor implements StreamsUncaughtExceptionHandler, StateRestoreListener {
  private static final int MAX_FAULTS = 5;
  private static final long FAULT_WINDOW_NS = TimeUnit.MINUTES.toNanos(5);

  final CompletableFuture<String> failure = new CompletableFuture<>();

  private final ArrayDeque<Long> faultsNs = new ArrayDeque<>();
  private volatile State state = State.CREATED;
  private final Set<TopicPartition> restoring = ConcurrentHashMap.newKeySet();
  private volatile boolean started;

  Health health() {
    if (failure.isDone() || state.hasStartedOrFinishedShuttingDown()) {
      // Whether that is for good depends on what the topics show.
      return Health.BLOCKED;
    }
    if (state == State.RUNNING && restoring.isEmpty()) {
      return Health.READY;
    }
    return started ? Health.RESTORING : Health.STARTING;
  }

  boolean rebalancing() {
    return state == State.REBALANCING;
  }

  void onChange(State next) {
    state = next;
    if (next == State.RUNNING) {
      started = true;
      // A restore that ended in a fault is reported neither as ended nor as suspended.
      restoring.clear();
    } else if (next == State.ERROR) {
      failure.complete("the scheduler has stopped; see its log for the cause");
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
    failure.complete(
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

  @Override
  public void onRestoreStart(TopicPartition changelog, String store, long from, long to) {
    started = true;
    restoring.add(changelog);
  }

  @Override
  public void onBatchRestored(TopicPartition changelog, String store, long offset, long records) {}

  @Override
  public void onRestoreEnd(TopicPartition changelog, String store, long records) {
    restoring.remove(changelog);
  }

  @Override
  public void onRestoreSuspended(TopicPartition changelog, String store, long records) {
    restoring.remove(changelog);
  }
}
