package dev.berth.cli.daemons;

import dev.berth.agent.Agent;
import dev.berth.cli.terminal.Background;
import dev.berth.cli.terminal.Failure;
import dev.berth.cli.terminal.Say;
import dev.berth.cli.terminal.Signals;
import dev.berth.gateway.GatewaySettings;
import dev.berth.schemas.SetupException;
import dev.berth.streams.Scheduler;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.CompletableFuture;

/**
 * What a daemon has started. It runs until a signal comes or a part fails, and closes in reverse.
 */
final class RunningParts implements AutoCloseable {
  private final Deque<AutoCloseable> open = new ArrayDeque<>();
  private final CompletableFuture<Void> end = new CompletableFuture<>();

  RunningParts() {
    endWith(Signals.stopRequest());
  }

  <T extends AutoCloseable> T add(T part) {
    open.push(part);
    return part;
  }

  /** Ends the daemon when this completes, well or badly. */
  void endWith(CompletableFuture<?> work) {
    failWith(work.thenRun(() -> end.complete(null)));
  }

  /** Ends the daemon only if this fails. */
  void failWith(CompletableFuture<?> work) {
    CompletableFuture<?> unused =
        work.whenComplete(
            (result, error) -> {
              if (error != null) {
                end.completeExceptionally(error);
              }
            });
  }

  void watch(Scheduler scheduler) {
    failWith(
        scheduler
            .failure()
            .thenAccept(
                line -> {
                  throw Failure.failed(line);
                }));
  }

  void watch(Agent agent) {
    failWith(Background.run(agent::awaitEnd));
  }

  /** Lets the gateway's health and metrics speak for the scheduler beside it too. */
  static GatewaySettings beside(Scheduler scheduler, GatewaySettings gateway) {
    return gateway.withScheduler(
        () -> scheduler.health().code(), scheduler::problems, scheduler::metrics);
  }

  /** Throws what a part failed with. */
  void awaitEnd() {
    end.join();
  }

  /** Whether the work was done before the daemon's end. Throws what either failed with. */
  boolean await(Runnable work) {
    CompletableFuture.anyOf(end, Background.run(work)).join();
    return !end.isDone();
  }

  @Override
  public void close() {
    while (!open.isEmpty()) {
      try {
        open.pop().close();
      } catch (Exception e) {
        Say.error("a part did not stop cleanly: " + SetupException.causeOf(e));
      }
    }
  }
}
