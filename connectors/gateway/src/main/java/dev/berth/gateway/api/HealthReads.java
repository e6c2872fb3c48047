package dev.berth.gateway.api;

import dev.berth.gateway.http.Exchange;
import dev.berth.gateway.view.StatusView;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Answers /healthz with the worse of the gateway's health and its scheduler's.
 *
 * @param scheduler null if this process has none
 */
record HealthReads(
    StatusView view, @Nullable Supplier<String> scheduler, Supplier<List<String>> problems) {
  private static final String READY = "ready";
  private static final String DEGRADED = "degraded";
  private static final String RESTORING = "restoring";
  private static final String FAILED = "failed";

  record Health(
      String status, String gateway, @Nullable String scheduler, @Nullable List<String> problems) {}

  void health(Exchange exchange) {
    String gateway = view.cutOff() ? FAILED : view.caughtUp() ? READY : RESTORING;
    String own = scheduler == null ? null : scheduler.get();
    List<String> parts = List.of(gateway, own == null ? READY : own.replace("starting", RESTORING));
    String status =
        Stream.of(FAILED, "blocked", RESTORING, DEGRADED)
            .filter(parts::contains)
            .findFirst()
            .orElse(READY);
    List<String> lines = problems.get();
    // A frozen pool is no reason for a load balancer to take the others away too.
    exchange.json(
        status.equals(READY) || status.equals(DEGRADED) ? 200 : 503,
        new Health(status, gateway, own, lines.isEmpty() ? null : lines));
  }
}
