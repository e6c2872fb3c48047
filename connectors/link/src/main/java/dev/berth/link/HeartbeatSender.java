package dev.berth.link;

import dev.berth.avro.Heartbeat;
import dev.berth.schemas.spec.Specs;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Sends a heartbeat as soon as there is news, and otherwise at an interval. Only one is on its way
 * at a time, so the news of a busy node gathers into few.
 */
final class HeartbeatSender {
  private static final Logger LOG = LoggerFactory.getLogger(HeartbeatSender.class);
  static final long COMPLETE_EVERY_MS = 10_000;

  private static final long LEAST_INTERVAL_MS = 50;
  private static final long RETRY_MS = 250;
  private static final long SLOW_MS = 10_000;

  /** While no scheduler acknowledges them, large results are repeated less often than the rest. */
  private static final long REPEATED_BYTES_PER_MS = 256;

  private static final long LONGEST_REPEAT_GAP_MS = 60_000;

  private final Heartbeat template;
  private final long intervalMs;
  private final NodeWork work;
  private final NodeLease lease;
  private final Function<Heartbeat, CompletableFuture<Long>> send;
  private final Executor linkThread;
  private final UnsentReports unsent;
  private long sequence;
  private boolean sending;
  private boolean failed;
  private boolean warned;
  private long sentMs;
  private long periodicAtMs;
  private long completeAtMs;
  private long repeatAtMs = Long.MIN_VALUE;

  /** The future that {@code send} gives has the broker's time of the record. */
  HeartbeatSender(
      Heartbeat template,
      long intervalMs,
      NodeWork work,
      NodeLease lease,
      Function<Heartbeat, CompletableFuture<Long>> send,
      Executor linkThread) {
    this.template = template;
    this.unsent = new UnsentReports(template);
    this.sequence = template.getSequence();
    this.intervalMs = intervalMs;
    this.work = work;
    this.lease = lease;
    this.send = send;
    this.linkThread = linkThread;
  }

  /** Whether the broker has all that there is to say. */
  boolean areDelivered() {
    return !sending && !failed && !hasNews();
  }

  private boolean hasNews() {
    return !unsent.isEmpty() || work.hasNews();
  }

  /** Sends one if it is due, and gives the time to call again. */
  long step(long nowMs) {
    if (sending) {
      if (nowMs - sentMs >= SLOW_MS) {
        warn("Kafka does not answer");
      }
      return nowMs + SLOW_MS;
    }
    // A short lease must not run out between two heartbeats.
    long everyMs = Math.max(LEAST_INTERVAL_MS, Math.min(intervalMs, work.shortestLeaseMs() / 4));
    if (!failed) {
      periodicAtMs = Math.min(periodicAtMs, sentMs + everyMs);
    }
    boolean periodic = nowMs >= periodicAtMs;
    if (!periodic && (failed || !hasNews())) {
      return periodicAtMs;
    }
    // After a silence the scheduler may have given the node up.
    boolean repeat = nowMs >= repeatAtMs;
    boolean complete =
        failed || (repeat && (nowMs >= completeAtMs || nowMs - sentMs > 2 * everyMs + 500));
    if (complete) {
      completeAtMs = nowMs + COMPLETE_EVERY_MS;
    }
    if (complete || periodic) {
      periodicAtMs = nowMs + everyMs;
    }
    Heartbeat heartbeat =
        next(
            complete
                ? NodeWork.Scope.COMPLETE
                : periodic && repeat ? NodeWork.Scope.UNACKNOWLEDGED_ENDS : NodeWork.Scope.CHANGES,
            nowMs);
    sending = true;
    sentMs = nowMs;
    var unused = send.apply(heartbeat).whenCompleteAsync(this::delivered, linkThread);
    return nowMs + SLOW_MS;
  }

  /** One that cannot hold all the reports is neither complete nor the last. */
  private Heartbeat next(NodeWork.Scope scope, long nowMs) {
    Heartbeat heartbeat = Specs.copyFields(template, new Heartbeat());
    heartbeat.setSequence(++sequence);
    work.describe(heartbeat, scope);
    long bytes = unsent.add(heartbeat.getReports());
    if (scope != NodeWork.Scope.CHANGES) {
      repeatAtMs = nowMs + Math.min(bytes / REPEATED_BYTES_PER_MS, LONGEST_REPEAT_GAP_MS);
    }
    heartbeat.setReports(
        unsent.take(heartbeat.getUsage() == null ? 0 : heartbeat.getUsage().size()));
    heartbeat.setComplete(scope == NodeWork.Scope.COMPLETE && unsent.isEmpty());
    heartbeat.setLeft(heartbeat.getLeft() && unsent.isEmpty());
    return heartbeat;
  }

  private void delivered(@Nullable Long brokerTimeMs, @Nullable Throwable failure) {
    long nowMs = lease.nowMs();
    sending = false;
    failed = brokerTimeMs == null;
    if (brokerTimeMs == null) {
      periodicAtMs = nowMs + RETRY_MS;
      Throwable cause = failure == null ? null : failure.getCause();
      warn(cause == null ? String.valueOf(failure) : String.valueOf(cause.getMessage()));
      return;
    }
    if (warned) {
      warned = false;
      LOG.warn("heartbeats are being delivered again");
    }
    lease.renew(sentMs, brokerTimeMs);
  }

  private void warn(String cause) {
    if (!warned) {
      warned = true;
      LOG.warn(
          "cannot deliver heartbeats: {}; still trying, and tasks run on unless they have"
              + " onDisconnect: stop",
          cause);
    }
  }
}
