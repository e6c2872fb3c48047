package dev.berth.gateway.api;

import dev.berth.avro.Command;
import dev.berth.avro.Why;
import dev.berth.kafka.Requester;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/**
 * Tells a gateway with no scheduler beside it whether one answers, by asking a question that
 * changes nothing. Anyone may ask for health, so all callers share one question at a time.
 */
final class SchedulerProbe {
  private static final Duration PATIENCE = Duration.ofSeconds(2);

  private final Requester requester;
  private CompletableFuture<Boolean> last = CompletableFuture.completedFuture(false);
  private long askedNs = System.nanoTime() - 2 * PATIENCE.toNanos();

  SchedulerProbe(Requester requester) {
    this.requester = requester;
  }

  boolean answers() {
    return recent()
        .copy()
        .completeOnTimeout(false, PATIENCE.toMillis(), TimeUnit.MILLISECONDS)
        .join();
  }

  private synchronized CompletableFuture<Boolean> recent() {
    if (last.isDone() && System.nanoTime() - askedNs > PATIENCE.toNanos()) {
      askedNs = System.nanoTime();
      Command question = Command.newBuilder().setWhy(new Why("healthz", null)).build();
      // Sending blocks while a topic is missing.
      last =
          CompletableFuture.completedFuture(question)
              .thenComposeAsync(command -> requester.ask(command, PATIENCE))
              .handle((reply, failure) -> failure == null);
    }
    return last;
  }
}
