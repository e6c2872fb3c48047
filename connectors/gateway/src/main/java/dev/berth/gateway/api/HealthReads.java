package dev.berth.gateway.api;

import dev.berth.gateway.http.Exchange;
import dev.berth.gateway.view.StatusView;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Answers /healthz with the worse of the gateway's health and its scheduler's.
 *
 * @param scheduler null if this process has none
 */
record HealthReads(
    StatusView view,
    @Nullable Supplier<String> scheduler,
    Supplier<List<String>> problems,
    SchedulerProbe probe) {
  private static final String READY = "ready";
  private static final String DEGRADED = "degraded";
  private static final String RESTORING = "restoring";
  private static final String FAILED = "failed";
  private static final String UNANSWERED =
      "no scheduler answers for the pool default, so only reads work; see the schedulers' health";

  record Health(
      String status, String gateway, @Nullable String scheduler, @Nullable List<String> problems) {}

  static final List<String> WORST_FIRST = List.of(FAILED, "blocked", RESTORING, DEGRADED, READY);

  void answer(Exchange exchange) {
    Health health = health();
    // A degraded gateway still serves, so a load balancer should keep it.
    exchange.json(
        health.status().equals(READY) || health.status().equals(DEGRADED) ? 200 : 503, health);
  }

  Health health() {
    String gateway = view.cutOff() ? FAILED : view.caughtUp() ? READY : RESTORING;
    String own = scheduler == null ? null : scheduler.get();
    boolean unanswered = own == null && gateway.equals(READY) && !probe.answers();
    String others = unanswered ? DEGRADED : READY;
    List<String> parts =
        List.of(gateway, own == null ? others : own.replace("starting", RESTORING));
    String status = WORST_FIRST.stream().filter(parts::contains).findFirst().orElse(READY);
    List<String> lines = unanswered ? List.of(UNANSWERED) : problems.get();
    return new Health(status, gateway, own, lines.isEmpty() ? null : lines);
  }
}
