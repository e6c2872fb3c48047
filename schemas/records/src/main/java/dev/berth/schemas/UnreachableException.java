package dev.berth.schemas;

import org.jspecify.annotations.Nullable;

/** Kafka, the registry or the scheduler did not answer. Trying again later may work. */
public final class UnreachableException extends SetupException {
  private static final long serialVersionUID = 1;

  public UnreachableException(String line, @Nullable Throwable cause) {
    super(line, cause);
  }
}
