package dev.berth.simulator.replay;

import dev.berth.avro.Event;
import dev.berth.avro.NodeStatus;
import dev.berth.avro.PoolSpec;
import dev.berth.avro.RejectionCode;
import dev.berth.schemas.spec.Refusal;
import dev.berth.schemas.spec.Text;
import dev.berth.simulator.cluster.NodeSpec;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One replay of one pool: give it all the pool's events in order, then run it once.
 *
 * <p>The engine is taken through the time before the stretch too, under the pool's own settings.
 * That gives it the work which was running and waiting, and all that it had learnt. Events after
 * the stretch only tell how long its work ran.
 */
public final class PoolReplay {
  /** Hears how far the replay has come. */
  public interface Progress {
    void played(int commands, int total);
  }

  private final String pool;
  private final Stretch stretch;
  private final PoolLog log;

  public PoolReplay(String pool, Stretch stretch) {
    this.pool = pool;
    this.stretch = stretch;
    this.log = new PoolLog(stretch);
  }

  public void take(Event event) {
    log.take(event);
  }

  /**
   * Plays the events that it has taken.
   *
   * @param settings those to use from the start of the stretch, or null for the pool's own
   * @param presentNodes is asked only if the log does not describe every node
   */
  public Comparison run(
      @Nullable PoolSpec settings, Supplier<List<NodeStatus>> presentNodes, Progress progress) {
    long startMs = log.startMs();
    if (startMs == NodeSpec.NEVER) {
      throw new Refusal(
          RejectionCode.UNKNOWN_POOL, "the log has no events of pool " + Text.quote(pool));
    }
    if (startMs >= stretch.untilMs()) {
      throw Refusal.invalid(
          "the log of pool %s begins at %s, after the stretch ends"
              .formatted(pool, Instant.ofEpochMilli(startMs)));
    }
    long sinceMs = Math.max(startMs, stretch.sinceMs());
    Input.Settings other = settings == null ? null : new Input.Settings(sinceMs, settings);
    List<Input> inputs = log.finish(other, presentNodes);
    Playback playback = new Playback(pool, stretch, log);
    playback.play(inputs, other, played -> progress.played(played, inputs.size()));
    return new Comparison(
        sinceMs, stretch.untilMs(), rows(log.actual, playback.tally), log.unknowns.list());
  }

  private List<Comparison.Row> rows(Tally actual, Tally replayed) {
    actual.finish();
    replayed.finish();
    List<Comparison.Row> rows = new ArrayList<>();
    // Only the replay has the nodes whose joining the log lacks.
    Map<String, Double> offered = replayed.offered;
    addRows(rows, "pool", Map.of(pool, actual.pool), Map.of(pool, replayed.pool), offered);
    addRows(rows, "queue", actual.queues, replayed.queues, offered);
    addRows(rows, "user", actual.users, replayed.users, offered);
    return rows;
  }

  private static void addRows(
      List<Comparison.Row> rows,
      String level,
      Map<String, Tally.Account> actual,
      Map<String, Tally.Account> replayed,
      Map<String, Double> offered) {
    Set<String> names = new TreeSet<>(actual.keySet());
    names.addAll(replayed.keySet());
    for (String name : names) {
      rows.add(
          new Comparison.Row(
              level,
              name,
              actual.getOrDefault(name, new Tally.Account()).figures(offered),
              replayed.getOrDefault(name, new Tally.Account()).figures(offered)));
    }
  }
}
