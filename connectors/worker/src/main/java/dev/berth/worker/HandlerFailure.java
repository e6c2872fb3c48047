package dev.berth.worker;

/** Fails a task with an exit code of the handler's choice, which {@code noRetryOn} can name. */
public class HandlerFailure extends RuntimeException {
  private static final long serialVersionUID = 1;
  private static final int MAX_EXIT_CODE = 255;

  private final int exitCode;

  /** The code is from 1 to 255. */
  public HandlerFailure(int exitCode, String message) {
    super(message);
    if (exitCode < 1 || exitCode > MAX_EXIT_CODE) {
      throw new IllegalArgumentException("expected an exit code from 1 to 255, found " + exitCode);
    }
    this.exitCode = exitCode;
  }

  public int exitCode() {
    return exitCode;
  }
}
