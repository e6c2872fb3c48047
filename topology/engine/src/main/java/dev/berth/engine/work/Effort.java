package dev.berth.engine.work;

import dev.berth.schemas.spec.Refusal;
import org.jspecify.annotations.Nullable;

/**
 * Counts work, since the engine has no clock to bound it by. A unit is one look at a node or an
 * attempt, and five million take about a second.
 */
public final class Effort {
  /** A placement, a stop or an end, with its events. */
  public static final int PER_TRANSITION = 20;

  private static final int BACKTRACKS_PER_PASS = 800_000;

  private long spent;
  private long onLayouts;
  private int backtracks = BACKTRACKS_PER_PASS;
  private long most = Long.MAX_VALUE;
  private @Nullable Refusal pastMost;

  public long spent() {
    return spent;
  }

  /**
   * The part that went into laying out gangs and reservations. What a pass adds to it depends on
   * nothing that loading forgets, so decisions may depend on that.
   */
  public long onLayouts() {
    return onLayouts;
  }

  public void spend(long units) {
    spent += units;
    if (spent > most && pastMost != null) {
      throw pastMost;
    }
  }

  public void spendOnLayout(long units) {
    onLayouts += units;
    spend(units);
  }

  /** Breaks off whatever passes this much, which only a pool that is then dropped can bear. */
  public void refusePast(long units, Refusal refusal) {
    most = units;
    pastMost = refusal;
  }

  public void beginPass() {
    backtracks = BACKTRACKS_PER_PASS;
  }

  /** How many more steps the searches for tight fits may take in this pass. */
  public int backtracksLeft() {
    return backtracks;
  }

  public void backtracked(int steps) {
    backtracks = Math.max(0, backtracks - steps);
  }
}
