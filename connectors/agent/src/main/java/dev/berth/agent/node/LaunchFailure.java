package dev.berth.agent.node;

/** Why an attempt cannot be launched, in words for its report. */
public final class LaunchFailure extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final String reason;
  private final boolean nodeFault;

  private LaunchFailure(String reason, boolean nodeFault) {
    super(reason, null, false, false);
    this.reason = reason;
    this.nodeFault = nodeFault;
  }

  /** It counts as a failure of the job. */
  public static LaunchFailure ofJob(String reason) {
    return new LaunchFailure(reason, false);
  }

  /** Another node would do, so it costs the job no retry. */
  public static LaunchFailure ofNode(String reason) {
    return new LaunchFailure(reason, true);
  }

  public boolean nodeFault() {
    return nodeFault;
  }

  @Override
  public String getMessage() {
    return reason;
  }
}
