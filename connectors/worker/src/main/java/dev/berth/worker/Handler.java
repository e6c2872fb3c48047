package dev.berth.worker;

import org.jspecify.annotations.Nullable;

/** Does one kind of job. Several threads may call it at once, and it may get a job again. */
@FunctionalInterface
public interface Handler {
  /**
   * A cancel, an eviction or a time limit interrupts the thread. Any exception is a failure with
   * exit code 1, unless it is a {@link HandlerFailure}. Its message is shown in the job's status.
   *
   * @return a result of up to 64 KiB, or null for none
   */
  byte @Nullable [] handle(Task task) throws Exception;
}
