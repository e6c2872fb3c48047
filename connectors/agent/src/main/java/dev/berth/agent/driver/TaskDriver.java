package dev.berth.agent.driver;

import dev.berth.agent.disk.RecordedAttempt;
import dev.berth.avro.Placement;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One way to run tasks. Each runs under the supervisor script, which records its start and exit in
 * the attempt's status, and is the one thing that can stop it while there is no agent.
 *
 * <p>Only {@link #prepare}, {@link #discard}, {@link #sweep} and {@link #probe} may block. All else
 * is called on the thread that heartbeats, and by one thread only.
 */
public interface TaskDriver extends AutoCloseable {
  /** Begins the one line of stderr with which a task that cannot start gives up. */
  String CANNOT_START = "berth: cannot start: ";

  /** What the node's heartbeats say that it can do. */
  List<String> abilities();

  /** The directories of the cgroup that the attempt will have, for its record; or null for none. */
  @Nullable List<String> cgroupFor(Placement placement);

  /**
   * Makes all that the task needs, however long that takes. Each call has a thread of its own,
   * which is interrupted if the attempt is stopped. It tells {@code progress} before each slow
   * step.
   *
   * @throws dev.berth.agent.node.LaunchFailure with the cause, and whose fault it is
   */
  void prepare(TaskLaunch launch, Consumer<String> progress)
      throws IOException, InterruptedException;

  /** Undoes all or part of a preparation, for an attempt that will not be started or adopted. */
  void discard(RecordedAttempt attempt);

  /** Drops what it keeps for later tasks, if that was last used before this time. */
  void sweep(long beforeMs) throws IOException, InterruptedException;

  /** Starts a prepared task. {@code onNews} is run when the task is worth a look. */
  TaskHandle start(RecordedAttempt attempt, Runnable onNews);

  /** Finds again a task that an earlier agent started. */
  TaskHandle adopt(RecordedAttempt attempt);

  /** Stops the tasks whose records are gone, once all others are adopted. Gives their marks. */
  List<String> stopStrays(@Nullable String succeededIncarnation);

  /** Called before tasks are looked at, so that they can share what is costly to find out. */
  void refresh(long nowMs);

  /** Why no task could be started now, if none could. */
  Optional<String> probe();

  /** Leaves tasks running. */
  @Override
  void close() throws IOException;
}
