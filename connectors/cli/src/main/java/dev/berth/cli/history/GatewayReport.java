package dev.berth.cli.history;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.berth.analytics.Report;
import dev.berth.cli.api.Api;
import dev.berth.cli.api.Request;
import java.util.List;

/** A report from the gateway, which gives one pool at a time. */
final class GatewayReport {
  private static final ObjectMapper JSON =
      new ObjectMapper().disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES);

  private GatewayReport() {}

  static Report of(Api api, Report.Query query) {
    Report whole = null;
    for (String pool : query.pool() != null ? List.of(query.pool()) : pools(api)) {
      // The present moves on between requests, and all pools must have the same window.
      boolean pinned = whole != null && whole.sinceMs() < whole.untilMs();
      Long untilMs = whole != null && pinned ? Long.valueOf(whole.untilMs()) : query.untilMs();
      Request request =
          Patient.inWindow(Request.inPool(pool, "report"), query.sinceMs(), untilMs)
              .with("rank", query.rank())
              .with("byLabel", query.byLabel())
              .with("jobs", query.jobs());
      Report part = JSON.convertValue(Patient.get(api, request), Report.class);
      whole = whole == null ? part : whole.plus(part);
    }
    return whole != null ? whole : new Report(0, 0, query.rank(), List.of(), List.of(), List.of());
  }

  private static List<String> pools(Api api) {
    return api.get(new Request("/v1/pools"))
        .path("pools")
        .valueStream()
        .map(pool -> pool.path("name").asText())
        .toList();
  }
}
