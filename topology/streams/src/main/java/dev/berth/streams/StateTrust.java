package dev.berth.streams;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Decides whether a partition may run on the state that it has. State in doubt is thrown away and
 * read again from the changelog. If it then reads the same, the local copy was not at fault.
 */
final class StateTrust {
  enum Verdict {
    /** Run, without any pool that is damaged. */
    RUN,
    READ_AGAIN,
    /** The changelog lacks what was committed to it. */
    LOST
  }

  private final Map<Integer, StateChecksums.Reading> doubted = new ConcurrentHashMap<>();

  /**
   * {@code committed} is the number of the last commit by the group's offsets, which are kept apart
   * from the state. It is 0 if they have expired or been reset. If the changelog {@code isGone},
   * the local copy is all that is left, and is never thrown away.
   */
  Verdict judge(int partition, StateChecksums.Reading state, long committed, boolean isGone) {
    // A partition that has never had any input has no offsets to carry the number.
    boolean current = state.commits() == committed || (committed == 0 && !state.hasPools());
    if (current
        && state.whole()
        && state.damagedPools().isEmpty()
        && !(isGone && state.commits() == 0)) {
      doubted.remove(partition);
      return Verdict.RUN;
    }
    if (isGone) {
      return Verdict.LOST;
    }
    if (!state.equals(doubted.put(partition, state))) {
      return Verdict.READ_AGAIN;
    }
    boolean broken = state.commits() > 0 && !state.whole();
    return broken || state.commits() < committed ? Verdict.LOST : Verdict.RUN;
  }
}
