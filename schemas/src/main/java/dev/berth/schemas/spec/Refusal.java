package dev.berth.schemas.spec;

import dev.berth.avro.RejectionCode;

/** Input that cannot be accepted. It is an answer and not a fault, so it has no stack trace. */
public final class Refusal extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final RejectionCode code;
  private final String reason;

  public Refusal(RejectionCode code, String reason) {
    super(reason, null, false, false);
    this.code = code;
    this.reason = reason;
  }

  public static Refusal invalid(String reason) {
    return new Refusal(RejectionCode.INVALID, reason);
  }

  public static Refusal limit(String reason) {
    return new Refusal(RejectionCode.LIMIT, reason);
  }

  public static Refusal conflict(String reason) {
    return new Refusal(RejectionCode.CONFLICT, reason);
  }

  public RejectionCode code() {
    return code;
  }

  @Override
  public String getMessage() {
    return reason;
  }
}
