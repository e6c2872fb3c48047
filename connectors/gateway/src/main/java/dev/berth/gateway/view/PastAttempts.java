package dev.berth.gateway.view;

import dev.berth.avro.AttemptEnded;
import dev.berth.avro.Event;
import dev.berth.avro.Outcome;
import dev.berth.avro.StopCause;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * What a job's events say of its attempts. Status has only each instance's latest, and does not say
 * whether it ever ran.
 */
final class PastAttempts {
  private static final int PAGE = 10_000;

  /** An attempt that ran and has ended. */
  record Ran(int instance, long attemptId, String node, boolean lost, long endedMs) {}

  private final EventLog events;
  private final OutputQuery query;
  private final Set<Long> notYetRunning = new HashSet<>();
  private final Set<Long> neverStarted = new HashSet<>();
  private final Map<Long, Ran> ran = new LinkedHashMap<>();
  private long sequence;
  private boolean any;

  PastAttempts(EventLog events, OutputQuery query) {
    this.events = events;
    this.query = query;
  }

  /** Whether an attempt that ended like this may never have been launched. */
  static boolean mayNotHaveStarted(@Nullable Outcome outcome, @Nullable Integer exitCode) {
    return exitCode == null
        && (outcome == Outcome.LOST
            || outcome == Outcome.STOPPED
            || outcome == Outcome.DISCONNECTED);
  }

  /** Reads the events that are new. Of the attempts that ran, it keeps those that matter. */
  void read(EventQuery wanted, Predicate<Ran> matters) throws InterruptedException {
    for (Long next = sequence; next != null; ) {
      EventLog.Page page = events.after(wanted, next, PAGE);
      page.events().forEach(event -> take(event, matters));
      next = page.next();
    }
  }

  Collection<Ran> ran() {
    return ran.values();
  }

  Set<Long> neverStarted() {
    return neverStarted;
  }

  /** Whether any attempt that the query covers was seen. */
  boolean any() {
    return any;
  }

  private void take(Event event, Predicate<Ran> matters) {
    sequence = event.getSequence();
    var placed = event.getPlaced();
    AttemptEnded ended = event.getAttemptEnded();
    if (placed != null && query.covers(placed.getInstance(), placed.getAttemptId())) {
      any = true;
      notYetRunning.add(placed.getAttemptId());
    } else if (event.getRunning() != null) {
      notYetRunning.remove(event.getRunning().getAttemptId());
    } else if (ended != null && query.covers(ended.getInstance(), ended.getAttemptId())) {
      any = true;
      long id = ended.getAttemptId();
      boolean unreported =
          notYetRunning.remove(id) || ended.getStopCause() == StopCause.NOT_STARTED;
      String node = Objects.toString(event.getNode(), "");
      boolean lost = ended.getOutcome() == Outcome.LOST;
      Ran attempt = new Ran(ended.getInstance(), id, node, lost, event.getTimeMs());
      if (unreported && mayNotHaveStarted(ended.getOutcome(), ended.getExitCode())) {
        neverStarted.add(id);
      } else if (matters.test(attempt)) {
        ran.put(id, attempt);
      }
    }
  }
}
