package dev.berth.simulator.replay;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What happened beside what the replay did.
 *
 * @param sinceMs as asked for, or the log's start if that is later
 * @param rows the pool, then its queues and its users by name
 */
public record Comparison(long sinceMs, long untilMs, List<Row> rows, List<Unknown> unknown) {
  /**
   * One line of the table.
   *
   * @param level {@code pool}, {@code queue} or {@code user}
   */
  public record Row(String level, String name, Figures actual, Figures replayed) {}

  /**
   * One side of a row.
   *
   * @param jobs those that were live at some time in the stretch
   * @param waiting jobs that were live at its end with nothing running
   * @param waits of the starts; null if there were none
   * @param utilisation for each resource that nodes offered, the percentage that was taken
   */
  public record Figures(
      long jobs,
      long starts,
      long waiting,
      long preemptions,
      long rejections,
      @Nullable Waits waits,
      Map<String, Double> utilisation) {}

  /** From when a job had instances ready until each placement. */
  public record Waits(double meanMs, double p50Ms, double p95Ms, long maxMs) {}

  /** Something that the replay could not know, how often, and what it did instead. */
  public record Unknown(String kind, long count, String message) {}
}
