package dev.berth.simulator.cluster;

import dev.berth.avro.Command;
import org.jspecify.annotations.Nullable;

/** Sees all that goes into a simulated scheduler and all that comes out. */
public interface Observer {
  /** The engine was called: with a command, or else for a pass or for its status. */
  void decided(@Nullable Command command, long timeMs, Decisions decisions);

  /** A pass found nothing more to do. */
  default void passesEnded(long timeMs) {}

  /** Nothing more happens at this instant, and the status is published. */
  default void settled(long timeMs) {}

  /** The engine was rebuilt from its stores. */
  default void restarted() {}

  /** A scenario's step is over, with all that it caused at once. */
  default void stepEnded() {}

  /** Every fault stopped long enough ago for the scheduler and its agents to agree. */
  default void calmed() {}
}
