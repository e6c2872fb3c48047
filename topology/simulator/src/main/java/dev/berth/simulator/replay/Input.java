package dev.berth.simulator.replay;

import dev.berth.avro.Action;
import dev.berth.avro.ChangeJob;
import dev.berth.avro.ChangeNode;
import dev.berth.avro.JobSpec;
import dev.berth.avro.PoolSpec;
import dev.berth.simulator.cluster.NodeSpec;
import org.jspecify.annotations.Nullable;

/** Something that reached the scheduler from outside, as far as its events show it. */
sealed interface Input {
  long timeMs();

  record Settings(long timeMs, PoolSpec spec) implements Input {}

  record Arrival(long timeMs, LoggedJob job) implements Input {}

  /**
   * Has either an action or a new spec.
   *
   * @param only the instances that a new spec is for
   * @param updates how many updates the job has had once this is made
   */
  record Change(
      long timeMs,
      LoggedJob job,
      @Nullable ChangeJob action,
      @Nullable JobSpec spec,
      @Nullable String only,
      int updates)
      implements Input {
    boolean beginsUpdate() {
      return spec != null || is(Action.RESTART);
    }

    boolean is(Action wanted) {
      return action != null && action.getAction() == wanted;
    }
  }

  /**
   * A node as it is from now on.
   *
   * @param arrives it joins or returns. Any other change may come while it is silent
   */
  record NodeUp(long timeMs, NodeSpec node, boolean fit, boolean arrives) implements Input {}

  /** The last that is heard of a node until it is up again. */
  record NodeSilent(long timeMs, String node) implements Input {}

  record NodeGone(long timeMs, String node) implements Input {}

  record Drain(long timeMs, ChangeNode change) implements Input {}
}
