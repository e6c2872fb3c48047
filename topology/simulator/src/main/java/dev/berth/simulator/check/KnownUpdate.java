package dev.berth.simulator.check;

import dev.berth.avro.JobSpec;
import dev.berth.avro.UpdateState;
import dev.berth.simulator.check.KnownInstance.Possible;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** What one accepted update may touch, and what it has touched. */
final class KnownUpdate {
  /** Where an instance came from, and where the update takes it. */
  record Move(Possible from, Possible to) {}

  final Map<Integer, Move> moves = new TreeMap<>();
  final Set<Integer> touched = new HashSet<>();
  final Set<Integer> down = new HashSet<>();
  final boolean isRestart;
  final List<Integer> batches;
  final int largestBatchEver;
  UpdateState state = UpdateState.ROLLING;
  boolean backwards;

  /** The job's own settings, such as its priority, which a rollback restores too. */
  @Nullable JobSpec specBefore;

  /** For a restart, the update that a rollback of it undoes. */
  @Nullable KnownUpdate earlier;

  KnownUpdate(boolean isRestart, List<Integer> batches, int largestBatchEver) {
    this.isRestart = isRestart;
    this.batches = batches;
    this.largestBatchEver = largestBatchEver;
  }

  Possible target(Move move) {
    return backwards ? move.from : move.to;
  }

  /** The largest batch that the update can have reached. A rollback may use either job's sizes. */
  int batchBound() {
    if (backwards) {
      return largestBatchEver;
    }
    int bound = 0;
    for (int i = 0; i < Math.min(batches.size(), touched.size()); i++) {
      bound = Math.max(bound, batches.get(i));
    }
    return bound;
  }

  boolean isDone() {
    return state == UpdateState.DONE;
  }

  boolean isActive() {
    return state == UpdateState.ROLLING
        || state == UpdateState.ROLLING_BACK
        || state == UpdateState.PAUSED;
  }
}
