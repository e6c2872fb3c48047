package dev.berth.streams;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Decides whether a partition may run on the state that it has. State in doubt is thrown away and
 * read again from the changelog. If it then reads the same, the local copy was not at fault.
 */
final class Trust {
  enum Verdict {
    /** Run, without any pool that is damaged. */
    RUN,
    READ_AGAIN,
    /** The changelog lacks what was committed to it. */
    LOST
  }

  private final Map<Integer, Seal.Reading> doubted = new ConcurrentHashMap<>();

  /**
   * {@code committed} is the number of the last commit by the group's offsets, which are kept apart
   * from the state. It is 0 if they have expired or been reset.
   */
  Verdict judge(int partition, Seal.Reading state, long committed) {
    if (state.whole() && state.damagedPools().isEmpty() && state.commits() == committed) {
      doubted.remove(partition);
      return Verdict.RUN;
    }
    if (!state.equals(doubted.put(partition, state))) {
      return Verdict.READ_AGAIN;
    }
    boolean broken = state.commits() > 0 && !state.whole();
    return broken || state.commits() < committed ? Verdict.LOST : Verdict.RUN;
  }
}
