package dev.berth.engine.model;

import dev.berth.engine.resources.Tally;

/** What a queue, or a user in a queue, has in use and has been promised. */
public class Account {
  /** The sum of live attempts, those still stopping included. */
  public final Tally used = new Tally();

  /** The part of {@link #used} that is about to be free. */
  public final Tally leaving = new Tally();

  public final Tally claimed = new Tally();
  int claims;

  /** Live jobs. */
  public int jobs;

  /** The use once what is leaving has left and what is claimed has started. */
  public Tally settled() {
    return used.copy().add(leaving, -1).add(claimed, 1);
  }

  /** The most that will be in use if nothing more is placed. Do not change the result. */
  public Tally committed() {
    if (claims == 0) {
      return used;
    }
    Tally committed = settled();
    committed.raiseTo(used);
    return committed;
  }
}
