package dev.berth.simulator.replay;

import dev.berth.schemas.spec.Codes;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/** Counts what a replay could not know, and keeps an example of each kind. */
final class Unknowns {
  enum Kind {
    LOG_START(
        "the log has lost its start (%2$s). Work from before shows only as far as it was placed again, so the pool may seem emptier than it was"),
    GAP(
        "gaps in the log: %d (%s). What was submitted, changed or ended in them is missing on both sides"),
    SETTINGS(
        "the log lacks the pool's settings at its start, so queues with default settings stand in until %2$s"),
    NODES(
        "nodes whose joining the log lacks: %d (%s). They are there from its start, as they were described later"),
    NODE_SIZES(
        "nodes that nothing describes: %d (%s). Each is as large as the most that ran on it at once"),
    LABELS(
        "nodes whose labels are unknown: %d (%s). Jobs' constraints, maxPer and within on labels are left out"),
    SUBMISSIONS(
        "attempts of jobs whose submission the log lacks: %d (%s). Each is replayed as a job of its own"),
    DEPENDENCIES("dependencies on jobs that the replay lacks: %d (%s). They are left out"),
    REFUSED(
        "submissions and other commands that were refused: %d (%s). The log lacks their specs, so they are on neither side"),
    UNFINISHED(
        "starts of work that never finished or still runs: %d (%s). They run as long as the job's other instances, if that is longer than they did, or else until stopped"),
    NEVER_RAN(
        "starts that the log has no run time for: %d (%s). They run as long as the job's other attempts, or else the user's, or else until stopped"),
    EVICTED(
        "starts of work that was evicted or stopped, and whose next attempt was shorter: %d (%s). They run as long as both together"),
    DRAINS(
        "drains that reached no deadline: %d (%s). The log does not say whether they had one, so they have none"),
    CHANGES("changes that could not be made as they were: %d (%s)"),
    LATER_SETTINGS(
        "changes of the pool's settings in the stretch: %d (%s). The given file stands in for them all"),
    START(
        "instances that run on one side only when the stretch begins: %d (%s). The time before it is replayed too, and came out otherwise");

    private final String words;

    Kind(String words) {
      this.words = words;
    }
  }

  private final Map<Kind, Long> counts = new EnumMap<>(Kind.class);
  private final Map<Kind, String> examples = new EnumMap<>(Kind.class);

  void add(Kind kind, String example) {
    counts.merge(kind, 1L, Long::sum);
    examples.putIfAbsent(kind, example);
  }

  List<Comparison.Unknown> list() {
    List<Comparison.Unknown> list = new ArrayList<>();
    counts.forEach(
        (kind, count) -> {
          String example = (count > 1 ? "the first: " : "") + examples.get(kind);
          list.add(
              new Comparison.Unknown(Codes.of(kind), count, kind.words.formatted(count, example)));
        });
    return list;
  }
}
