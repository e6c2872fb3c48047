package dev.berth.engine.io;

/** The stores were written by a later release, which this one cannot read. */
public final class NewerFormatException extends RuntimeException {
  private static final long serialVersionUID = 1;

  public NewerFormatException(String pool, String key) {
    super(
        "the state of pool %s (entry %s) was written by a newer Berth; run that release or a later one"
            .formatted(pool, key));
  }
}
