package dev.berth.schemas;

import org.jspecify.annotations.Nullable;

/**
 * A failure that the user can mend, such as a port in use. Its message is one line that says what
 * is wrong and what to do next, and is shown without a stack trace.
 */
public class SetupException extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final String line;

  public SetupException(String line) {
    this(line, null);
  }

  public SetupException(String line, @Nullable Throwable cause) {
    super(line, cause);
    this.line = line;
  }

  /** The first line of the innermost message, which is usually the one that names the cause. */
  public static String causeOf(Throwable failure) {
    String message = failure.getClass().getSimpleName();
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      String own = cause.getMessage();
      if (own != null && !own.isBlank()) {
        message = own.strip().lines().findFirst().orElse(own);
      }
    }
    return message;
  }

  @Override
  public String getMessage() {
    return line;
  }
}
