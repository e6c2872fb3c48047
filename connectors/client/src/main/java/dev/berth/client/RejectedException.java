package dev.berth.client;

import dev.berth.avro.Rejection;
import dev.berth.avro.RejectionCode;
import dev.berth.schemas.spec.Codes;

/** A command was refused, and changed nothing. */
public final class RejectedException extends BerthException {
  private static final long serialVersionUID = 1;

  private final Rejection rejection;

  RejectedException(Rejection rejection) {
    super(Codes.of(rejection.getCode()) + ": " + rejection.getMessage(), null);
    this.rejection = rejection;
  }

  /** For a refusal that needs no scheduler. */
  RejectedException(String pool, RejectionCode code, String message) {
    this(
        Rejection.newBuilder()
            .setPool(pool)
            .setTimeMs(System.currentTimeMillis())
            .setCode(code)
            .setMessage(message)
            .build());
  }

  /** The code, the cause in words and its figures. */
  public Rejection rejection() {
    return rejection;
  }
}
