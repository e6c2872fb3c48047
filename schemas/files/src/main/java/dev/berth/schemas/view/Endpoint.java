package dev.berth.schemas.view;

import dev.berth.avro.SecondAttempt;
import dev.berth.avro.TaskStatus;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Where one healthy instance with ports is reached. */
public record Endpoint(
    int instance,
    long attemptId,
    int version,
    String node,
    String host,
    SortedMap<String, Integer> ports) {
  /**
   * Null unless the instance has one. During a surge it is the old attempt, while that is healthy.
   */
  public static @Nullable Endpoint of(TaskStatus task) {
    SecondAttempt old = task.getBeside();
    if (old != null && old.getHealthy()) {
      return of(
          task,
          old.getAttemptId(),
          old.getVersion(),
          old.getNode(),
          old.getAddress(),
          old.getPorts());
    }
    return task.getHealthy()
        ? of(
            task,
            task.getAttemptId(),
            task.getVersion(),
            task.getNode(),
            task.getAddress(),
            task.getPorts())
        : null;
  }

  private static @Nullable Endpoint of(
      TaskStatus task,
      long attemptId,
      int version,
      String node,
      String address,
      Map<String, Integer> ports) {
    return ports.isEmpty()
        ? null
        : new Endpoint(
            task.getInstance(),
            attemptId,
            version,
            node,
            address.isEmpty() ? node : address,
            new TreeMap<>(ports));
  }

  /** As {@code host:port}, or null if it has no port of this name. */
  public @Nullable String authority(String port) {
    Integer number = ports.get(port);
    return number == null ? null : authority(host, number);
  }

  public static String authority(String host, int port) {
    return (host.contains(":") && !host.startsWith("[") ? "[" + host + "]" : host) + ":" + port;
  }
}
