package dev.berth.worker;

import dev.berth.avro.Heartbeat;
import dev.berth.avro.Outcome;
import dev.berth.avro.Placement;
import dev.berth.avro.TaskSpec;
import dev.berth.link.NodeLease;
import dev.berth.link.NodeWork;
import dev.berth.link.PlacementOrder;
import dev.berth.schemas.spec.Specs;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.LongSupplier;

/**
 * Obeys a worker's placements. A call is kept until its tombstone comes. Nothing is stored, since a
 * worker that restarts is a new node.
 */
final class HandlerCalls implements NodeWork {
  /** A call that ends within this time is reported only once, at its end. */
  private static final long QUICK_MS = 100;

  private static final long LEASE_CHECK_MS = 100;
  private static final String CLOSING = "its worker was closed";

  private final Map<String, Handler> handlers;
  private final Executor threads;
  private final Executor linkThread;
  private final NodeLease lease;
  private final LongSupplier clockMs;

  private final Map<Long, HandlerCall> calls = new LinkedHashMap<>();
  private final Deque<HandlerCall> unannounced = new ArrayDeque<>();
  private final Set<HandlerCall> news = new LinkedHashSet<>();

  /** Those that run under {@code onDisconnect: stop}. */
  private final Set<HandlerCall> leased = new HashSet<>();

  /** Handed from the handlers' threads to the link's. */
  private final Queue<HandlerCall> returned = new ConcurrentLinkedQueue<>();

  private final AtomicBoolean woken = new AtomicBoolean();
  private final CompletableFuture<Void> drained = new CompletableFuture<>();
  private int running;
  private boolean closing;
  private boolean left;
  private boolean changed;

  HandlerCalls(
      Map<String, Handler> handlers,
      Executor threads,
      Executor linkThread,
      NodeLease lease,
      LongSupplier clockMs) {
    this.handlers = handlers;
    this.threads = threads;
    this.linkThread = linkThread;
    this.lease = lease;
    this.clockMs = clockMs;
  }

  /** Completes once it is closing and no handler runs. */
  CompletableFuture<Void> drained() {
    return drained;
  }

  /** Takes no more work. */
  void beginClosing() {
    closing = true;
    changed = true;
  }

  void handBack() {
    calls.values().forEach(call -> call.stop(Outcome.LOST, CLOSING));
  }

  /** Makes the next heartbeat the last. */
  void leave() {
    left = true;
    changed = true;
  }

  @Override
  public boolean knows(long attemptId) {
    return calls.containsKey(attemptId);
  }

  @Override
  public void obey(PlacementOrder order) {
    Placement placement = order.placement();
    HandlerCall call = calls.get(order.attemptId());
    // An id comes round again if Kafka has lost data.
    if (call != null
        && (placement == null || placement.getPlacedMs() != call.placement.getPlacedMs())) {
      calls.remove(order.attemptId());
      call.stop(Outcome.STOPPED, "");
      news.remove(call);
      call = null;
    }
    if (placement != null && call == null) {
      start(new HandlerCall(placement, clockMs.getAsLong()), order.timeMs());
    } else if (placement != null && call != null && placement.getTask() == null) {
      call.stop(Outcome.STOPPED, "");
    }
  }

  private void start(HandlerCall call, long recordMs) {
    Placement placement = call.placement;
    calls.put(placement.getAttemptId(), call);
    TaskSpec task = placement.getTask();
    Handler handler =
        task == null || task.getHandler() == null ? null : handlers.get(task.getHandler());
    Long leaseMs = placement.getDisconnectAfterMs();
    NodeLease.Veto veto =
        leaseMs == null ? null : lease.veto(placement.getPlacedMs(), recordMs, leaseMs);
    if (task == null) {
      call.decline(Outcome.STOPPED, "");
    } else if (handler == null) {
      call.decline(Outcome.START_FAILED, "this worker cannot run " + Specs.commandLine(task));
    } else if (closing) {
      call.decline(Outcome.LOST, CLOSING);
    } else if (veto != null) {
      call.decline(veto.outcome(), veto.message());
    } else {
      run(call, handler);
      // A time limit runs from the first report.
      if (task.getTimeLimitMs() == null) {
        unannounced.add(call);
        return;
      }
    }
    news.add(call);
  }

  private void run(HandlerCall call, Handler handler) {
    running++;
    if (call.placement.getDisconnectAfterMs() != null) {
      leased.add(call);
    }
    threads.execute(
        () -> {
          call.run(handler);
          returned.add(call);
          if (woken.compareAndSet(false, true)) {
            linkThread.execute(() -> woken.set(false));
          }
        });
  }

  @Override
  public void fenceOff(long timeMs) {
    calls.values().stream()
        .filter(call -> call.placement.getPlacedMs() < timeMs)
        .forEach(call -> call.stop(Outcome.LOST, "another node has its worker's name"));
  }

  @Override
  public long step(long nowMs) {
    for (HandlerCall call = returned.poll(); call != null; call = returned.poll()) {
      running--;
      leased.remove(call);
      announce(call);
    }
    while (!unannounced.isEmpty()
        && (unannounced.getFirst().hasEnded()
            || unannounced.getFirst().receivedMs + QUICK_MS <= nowMs)) {
      HandlerCall call = unannounced.removeFirst();
      if (!call.hasEnded()) {
        announce(call);
      }
    }
    for (HandlerCall call : leased) {
      if (lease.hasLapsed(call.placement.getDisconnectAfterMs())) {
        call.stop(Outcome.DISCONNECTED, "");
      }
    }
    if (closing && running == 0) {
      drained.complete(null);
    }
    return Math.min(
        unannounced.isEmpty() ? Long.MAX_VALUE : unannounced.getFirst().receivedMs + QUICK_MS,
        leased.isEmpty() ? Long.MAX_VALUE : nowMs + LEASE_CHECK_MS);
  }

  private void announce(HandlerCall call) {
    if (calls.get(call.placement.getAttemptId()) == call) {
      news.add(call);
    }
  }

  @Override
  public boolean hasNews() {
    return changed || !news.isEmpty();
  }

  @Override
  public void describe(Heartbeat heartbeat, Scope scope) {
    if (scope != Scope.CHANGES) {
      calls.values().stream()
          .filter(call -> scope == Scope.COMPLETE || call.hasEnded())
          .forEach(news::add);
    }
    heartbeat.setReports(news.stream().map(HandlerCall::report).toList());
    heartbeat.setUnfit(closing ? "it is closing" : null);
    heartbeat.setLeft(left);
    news.clear();
    changed = false;
  }

  @Override
  public long shortestLeaseMs() {
    return leased.stream()
        .mapToLong(call -> call.placement.getDisconnectAfterMs())
        .min()
        .orElse(Long.MAX_VALUE);
  }
}
