package dev.berth.worker;

import dev.berth.avro.Outcome;
import dev.berth.avro.Placement;
import dev.berth.avro.TaskReport;
import dev.berth.schemas.spec.Limits;
import dev.berth.schemas.spec.Text;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One attempt in a worker. Any thread may stop it. */
final class HandlerCall {
  private static final Logger LOG = LoggerFactory.getLogger(HandlerCall.class);
  private static final int MAX_MESSAGE = 500;

  final Placement placement;
  final long receivedMs;

  private @Nullable Thread thread;
  private @Nullable TaskReport stop;
  private volatile @Nullable TaskReport end;

  HandlerCall(Placement placement, long receivedMs) {
    this.placement = placement;
    this.receivedMs = receivedMs;
  }

  boolean hasEnded() {
    return end != null;
  }

  TaskReport report() {
    TaskReport last = end;
    return last != null ? last : report(null, null, "");
  }

  /** Ends an attempt whose handler is never called. */
  void decline(Outcome outcome, String message) {
    end = report(outcome, null, message);
  }

  /** Interrupts the handler. What it then returns may be half done, so it does not count. */
  synchronized void stop(Outcome outcome, String message) {
    if (stop == null) {
      stop = report(outcome, null, message);
      if (thread != null) {
        thread.interrupt();
      }
    }
  }

  void run(Handler handler) {
    finish(begin() ? call(handler) : null);
  }

  private synchronized boolean begin() {
    thread = Thread.currentThread();
    return stop == null;
  }

  private synchronized void finish(@Nullable TaskReport own) {
    thread = null;

    end = stop != null ? stop : own;
  }

  private TaskReport call(Handler handler) {
    Task task = new Task(placement);
    try {
      byte[] result = handler.handle(task);
      if (result != null && result.length > Limits.RESULT_BYTES) {
        return report(Outcome.BAD_RESULT, null, Limits.resultTooLarge(result.length));
      }
      TaskReport success = report(Outcome.EXITED, 0, "");
      success.setResult(result == null ? null : ByteBuffer.wrap(result.clone()));
      return success;
    } catch (HandlerFailure failure) {
      return report(Outcome.EXITED, failure.exitCode(), Objects.toString(failure.getMessage(), ""));
    } catch (Throwable failure) {
      if (!isStopped()) {
        LOG.warn("the handler {} failed on {}", placement.getTask().getHandler(), task, failure);
      }
      return failure instanceof OutOfMemoryError
          ? report(Outcome.OUT_OF_MEMORY, null, failure.toString())
          : report(Outcome.EXITED, 1, failure.toString());
    }
  }

  private synchronized boolean isStopped() {
    return stop != null;
  }

  private TaskReport report(@Nullable Outcome outcome, @Nullable Integer exitCode, String message) {
    TaskReport report = new TaskReport();
    report.setAttemptId(placement.getAttemptId());
    report.setPlacedMs(placement.getPlacedMs());
    report.setOutcome(outcome);
    report.setExitCode(exitCode);
    report.setHealthy(true);
    report.setPorts(Map.of());
    report.setMessage(Text.clip(message, MAX_MESSAGE));
    return report;
  }
}
