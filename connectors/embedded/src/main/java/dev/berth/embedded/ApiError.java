package dev.berth.embedded;

/** An error answer of the registry. Confluent's codes begin with the HTTP status, as in 40403. */
final class ApiError extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final int code;

  ApiError(int code, String message) {
    super(message, null, false, false);
    this.code = code;
  }

  int code() {
    return code;
  }

  int status() {
    return code < 1000 ? code : code / 100;
  }
}
