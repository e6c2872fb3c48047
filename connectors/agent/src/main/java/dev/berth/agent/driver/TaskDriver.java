package dev.berth.agent.driver;

import dev.berth.agent.disk.RecordedAttempt;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One way to run tasks. Each runs under the supervisor script, which records its start and exit in
 * the attempt's status, and is the one thing that can stop it while there is no agent.
 *
 * <p>Only {@link #prepare} and {@link #probe} may block. All else is called on the thread that
 * heartbeats, and by one thread only.
 */
public interface TaskDriver extends AutoCloseable {
  /** Begins the one line of stderr with which a task that cannot start gives up. */
  String CANNOT_START = "berth: cannot start: ";

  /**
   * Makes all that the task needs, however long that takes. Each call has a thread of its own,
   * which is interrupted if the attempt is stopped. It leaves nothing outside the attempt's
   * directory when it throws.
   *
   * @throws dev.berth.agent.node.LaunchFailure with the cause, and whose fault it is
   */
  void prepare(TaskLaunch launch) throws IOException, InterruptedException;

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
