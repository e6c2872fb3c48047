package dev.berth.agent.driver;

import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** A task that a {@link TaskDriver} has started or adopted. No method blocks. */
public interface TaskHandle {
  enum Stage {
    STARTING,
    RUNNING,
    /** Its main process has ended, and has left others behind. */
    LINGERING,
    /** Its exit code or the last of its output is on the way. */
    ENDING,
    /** Nothing of it runs, and its status and output are complete. */
    GONE
  }

  /** Brings the attempt's status up to date too. */
  Stage look(long nowMs);

  /**
   * Sends a signal such as TERM or KILL to all its processes, and wakes those that are suspended.
   */
  void signal(String name);

  /** Sends the signal of {@code warn} to the processes that expect it, or to all if none does. */
  void warn(String name);

  /** For a task that is running, and one measurement at a time. */
  CompletableFuture<TaskUse> measure(long nowMs);

  /**
   * Runs a health command beside the task, one at a time. Gives the fault in words, or nothing for
   * a pass. What the command starts is not the task's, and ends with the command.
   */
  CompletableFuture<Optional<String>> check(TaskLaunch launch, String command, long timeoutMs);

  /** Frees what the task held, once it is gone, and gives its last figures. */
  TaskUse cleanUp(long nowMs);
}
