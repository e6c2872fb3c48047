package dev.berth.cli.terminal;

/** Ends a command with a message on stderr and an exit code, and never with a stack trace. */
public final class Failure extends RuntimeException {
  public static final int FAILED = 1;
  public static final int USAGE = 2;
  public static final int UNREACHABLE = 3;

  private static final long serialVersionUID = 1;

  private final int exitCode;
  private final String reason;

  private Failure(int exitCode, String reason) {
    super(reason, null, false, false);
    this.exitCode = exitCode;
    this.reason = reason;
  }

  /** The command was refused, or what it waited for went wrong. */
  public static Failure failed(String reason) {
    return new Failure(FAILED, reason);
  }

  /** An argument or a file is wrong. */
  public static Failure usage(String reason) {
    return new Failure(USAGE, reason);
  }

  /** Something did not answer, or not in time. */
  public static Failure unreachable(String reason) {
    return new Failure(UNREACHABLE, reason);
  }

  public int exitCode() {
    return exitCode;
  }

  @Override
  public String getMessage() {
    return reason;
  }
}
