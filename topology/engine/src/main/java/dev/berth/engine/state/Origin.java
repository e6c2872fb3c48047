package dev.berth.engine.state;

import org.jspecify.annotations.Nullable;

/**
 * What the topic that a command came on says of its sender.
 *
 * @param verified whether Kafka's ACLs vouch for the command's caller
 * @param producer the application whose own topic it was
 */
public record Origin(boolean verified, @Nullable String producer) {
  public static final Origin SHARED = new Origin(false, null);
  public static final Origin GATEWAY = new Origin(true, null);

  public static Origin ofProducer(String name) {
    return new Origin(true, name);
  }
}
