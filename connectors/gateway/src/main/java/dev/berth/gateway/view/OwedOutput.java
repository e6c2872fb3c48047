package dev.berth.gateway.view;

import dev.berth.avro.NodeState;
import dev.berth.avro.NodeStatus;
import dev.berth.avro.PoolStatus;
import dev.berth.avro.TaskState;
import dev.berth.avro.TaskStatus;
import java.util.Objects;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;

/**
 * The attempts that have ended without their last chunk having come, and how long each is worth
 * waiting for. That is counted from its latest chunk, so output that keeps coming is never cut.
 */
final class OwedOutput {
  /** Time enough for a chunk that is on its way. */
  static final long IN_FLIGHT_MS = 5_000;

  /** For an attempt that has sent nothing, as an agent need not send output at all. */
  private static final long FIRST_CHUNK_MS = 15_000;

  record Debt(int instance, long attemptId, String node, State state, long dueMs) {
    String describe() {
      String which = "instance %d (attempt %d)".formatted(instance, attemptId);
      return switch (state) {
        case NODE_GONE ->
            "the end of the output of %s has not come, and its node %s is lost"
                .formatted(which, node);
        case STALLED ->
            "the end of the output of %s has not come from node %s; see its agent's log"
                .formatted(which, node);
        case UNHEARD ->
            "the logs topic has no output of %s: it has expired, or never came from node %s"
                .formatted(which, node);
      };
    }
  }

  enum State {
    NODE_GONE,
    STALLED,
    UNHEARD
  }

  private final PoolView pool;
  private final TrackedJob job;
  private final OutputQuery query;
  private final OutputPositions arrived;
  private final OutputPositions shown;
  private final long sinceMs;

  /**
   * A reader that begins near the end has not seen older attempts close. So with a {@code sinceMs}
   * above 0, an attempt of which nothing is shown counts only as its instance's latest, and one of
   * which nothing has arrived only if it has ended since then.
   */
  OwedOutput(
      PoolView pool,
      TrackedJob job,
      OutputQuery query,
      OutputPositions arrived,
      OutputPositions shown,
      long sinceMs) {
    this.pool = pool;
    this.job = job;
    this.query = query;
    this.arrived = arrived;
    this.shown = shown;
    this.sinceMs = sinceMs;
  }

  Stream<Debt> debts() {
    return Stream.concat(
        arrived.open().stream().flatMap(open -> Stream.ofNullable(debtOf(open))),
        wantedTasks()
            .filter(task -> !PoolView.isLive(task) && isUnheard(task))
            .filter(task -> orZero(task.getEndedMs()) >= sinceMs)
            .map(this::debtOf));
  }

  boolean isAnyLive() {
    return wantedTasks().anyMatch(PoolView::isLive);
  }

  /** At least how many attempts, since replaced by others, have not been heard from. */
  long unheardEarlierAttempts() {
    long known = arrived.attempts() + wantedTasks().filter(this::isUnheard).count();
    if (query.attemptId() != null) {
      return 1 - known;
    }
    if (query.instance() == null) {
      return job.status().getStarts() - known;
    }
    TaskStatus task = pool.task(job.id(), query.instance());
    if (task == null) {
      return 0;
    }
    boolean unfailed = PoolView.isLive(task) || task.getState() == TaskState.SUCCEEDED;
    return task.getFailures() + (unfailed ? 1 : 0) - known;
  }

  private @Nullable Debt debtOf(OutputPositions.Open open) {
    TaskStatus task = pool.task(job.id(), open.instance);
    long latest = task == null ? 0 : orZero(task.getAttemptId());
    // An attempt's first chunk can come before its status.
    boolean live =
        (task != null && open.attemptId <= latest)
            ? (open.attemptId == latest && PoolView.isLive(task))
            : !(job.gone() || TrackedJob.isOver(job.status()));
    if (live || (open.attemptId != latest && !shown.isOpen(open.attemptId))) {
      return null;
    }
    // One that has been replaced ended no later than the next was placed.
    long endedMs =
        task == null
            ? 0
            : orZero(open.attemptId == latest ? task.getEndedMs() : task.getPlacedMs());
    long quietSinceMs = Math.max(open.heardMs, endedMs);
    return debt(open.instance, open.attemptId, open.node, State.STALLED, quietSinceMs);
  }

  private Debt debtOf(TaskStatus task) {
    return debt(
        task.getInstance(),
        task.getAttemptId(),
        Objects.toString(task.getNode(), ""),
        State.UNHEARD,
        orZero(task.getEndedMs()));
  }

  private Debt debt(int instance, long attemptId, String node, State state, long quietSinceMs) {
    NodeStatus status = pool.node(node);
    PoolStatus summary = pool.summary();
    if (status == null || summary == null || status.getState() == NodeState.LOST) {
      State known = state == State.UNHEARD ? state : State.NODE_GONE;
      return new Debt(instance, attemptId, node, known, quietSinceMs + IN_FLIGHT_MS);
    }
    // An agent may be away for the node's timeout, as in a restart, and then go on.
    long patienceMs =
        state == State.UNHEARD ? FIRST_CHUNK_MS : summary.getNodeTimeoutMs() + IN_FLIGHT_MS;
    return new Debt(instance, attemptId, node, state, quietSinceMs + patienceMs);
  }

  private boolean isUnheard(TaskStatus task) {
    return !arrived.isOpen(task.getAttemptId())
        && !arrived.isClosed(task.getAttemptId(), orZero(task.getPlacedMs()));
  }

  private Stream<TaskStatus> wantedTasks() {
    return StreamSupport.stream(pool.tasks(job.id()).spliterator(), false)
        .filter(
            task ->
                task.getAttemptId() != null
                    && query.covers(task.getInstance(), task.getAttemptId()));
  }

  private static long orZero(@Nullable Long number) {
    return number == null ? 0 : number;
  }
}
