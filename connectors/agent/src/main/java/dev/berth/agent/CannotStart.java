package dev.berth.agent;

/** Why an attempt cannot be launched, in words for its report. */
final class CannotStart extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final String reason;

  CannotStart(String reason) {
    super(reason, null, false, false);
    this.reason = reason;
  }

  @Override
  public String getMessage() {
    return reason;
  }
}
