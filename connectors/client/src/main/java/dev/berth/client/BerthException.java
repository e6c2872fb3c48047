package dev.berth.client;

import org.jspecify.annotations.Nullable;

/**
 * A request got no answer, or could not be made. The message names the cause. After a timeout the
 * command may yet be carried out: send it again with the same request id to find out.
 */
public class BerthException extends RuntimeException {
  private static final long serialVersionUID = 1;

  public BerthException(@Nullable String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
