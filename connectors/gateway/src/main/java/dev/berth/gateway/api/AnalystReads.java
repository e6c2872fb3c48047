package dev.berth.gateway.api;

import static dev.berth.gateway.api.Lookup.POOL;

import dev.berth.analytics.Analyst;
import dev.berth.analytics.History;
import dev.berth.analytics.Report;
import dev.berth.avro.JobSelector;
import dev.berth.gateway.fair.Turns;
import dev.berth.gateway.http.Exchange;
import dev.berth.gateway.http.Problem;
import dev.berth.gateway.http.Query;
import dev.berth.gateway.http.Route;
import dev.berth.schemas.spec.Durations;
import dev.berth.schemas.spec.JobSelection;
import dev.berth.schemas.spec.Refusal;
import dev.berth.schemas.spec.Text;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Ended jobs and the report. They are made of events, so whoever may read those may read them. */
final class AnalystReads {
  private static final Duration TURN_PATIENCE = Duration.ofSeconds(20);

  private interface Question {
    Object ask() throws Analyst.NotYet, InterruptedException;
  }

  private final Lookup lookup;
  private final Analyst analyst;

  /** The analyst answers one at a time, so a caller has one place in its queue. */
  private final Turns turns = new Turns(1);

  AnalystReads(Lookup lookup, Analyst analyst) {
    this.lookup = lookup;
    this.analyst = analyst;
  }

  List<Route> routes() {
    return List.of(
        Route.get(
            POOL + "/history",
            this::history,
            "since",
            "until",
            "label",
            "user",
            "queue",
            "state",
            "limit",
            "cursor"),
        Route.get(POOL + "/report", this::report, "since", "until", "rank", "byLabel", "jobs"));
  }

  private void history(Exchange exchange) throws InterruptedException {
    Query query = exchange.query();
    JobSelector selector = JobFilter.formSelector(query);
    // It refuses what the list of jobs would.
    var unused = new JobSelection(selector);
    History.Query wanted =
        new History.Query(
            lookup.pool(exchange).name(),
            selector,
            time(query, "since"),
            time(query, "until"),
            query.text("cursor"),
            query.limit());
    answer(exchange, () -> analyst.history(wanted));
  }

  private void report(Exchange exchange) throws InterruptedException {
    Query query = exchange.query();
    Report.Query wanted =
        new Report.Query(
            lookup.pool(exchange).name(),
            time(query, "since"),
            time(query, "until"),
            query.text("rank", "cpu"),
            query.text("byLabel"),
            Objects.requireNonNullElse(query.count("jobs"), 0));
    answer(exchange, () -> analyst.report(wanted));
  }

  private void answer(Exchange exchange, Question question) throws InterruptedException {
    // This bounds the answers that wait in memory for a slow reader.
    exchange.awaitLargeTurn();
    Runnable endTurn = turns.await(TURN_PATIENCE);
    if (endTurn == null) {
      throw Problem.unavailable(
          "you have another request for history or a report under way; let it end first");
    }
    try {
      exchange.json(question.ask());
    } catch (Analyst.NotYet e) {
      throw Problem.notYet(e.getMessage() + "; ask again");
    } finally {
      endTurn.run();
    }
  }

  private static @Nullable Long time(Query query, String name) {
    String text = query.text(name);
    if (text == null || text.matches("\\d+")) {
      return query.number(name);
    }
    try {
      return System.currentTimeMillis() - Durations.parseMs(text);
    } catch (Refusal e) {
      throw Refusal.invalid(
          "expected milliseconds since 1970, or how long ago like 7d, for %s, found %s"
              .formatted(name, Text.quote(text)));
    }
  }
}
