package dev.berth.gateway;

import dev.berth.kafka.Connection;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * How a gateway runs. Begin with {@link #loopback} and change what differs.
 *
 * @param port 0 for a free one
 * @param tokens the tokens file, without which the gateway listens only on loopback
 * @param localUsers whether, without tokens, the machine's other accounts are admitted as users
 * @param allowedHosts names that requests may give as their Host, beside those of loopback
 * @param scheduler the one in this process, if there is one
 */
public record GatewaySettings(
    Connection connection,
    String host,
    int port,
    @Nullable Path tokens,
    boolean localUsers,
    @Nullable Tls tls,
    List<String> allowedHosts,
    @Nullable LocalScheduler scheduler) {
  public static final int DEFAULT_PORT = 8470;

  /** PEM files: the certificate followed by its chain, and an unencrypted key. */
  public record Tls(Path certificate, Path key) {}

  /**
   * What a scheduler in the same process adds to /healthz and /metrics.
   *
   * @param health {@code starting}, {@code restoring}, {@code ready}, {@code degraded}, {@code
   *     blocked} or {@code failed}
   * @param problems what an operator should mend, a line each
   * @param metrics values by Prometheus name, where one that ends in {@code _total} is a counter
   */
  public record LocalScheduler(
      Supplier<String> health,
      Supplier<List<String>> problems,
      Supplier<Map<String, Double>> metrics) {}

  public GatewaySettings {
    allowedHosts = List.copyOf(allowedHosts);
  }

  public static GatewaySettings loopback(Connection connection, int port) {
    return new GatewaySettings(connection, "127.0.0.1", port, null, false, null, List.of(), null);
  }

  public GatewaySettings withHost(String address) {
    return new GatewaySettings(
        connection, address, port, tokens, localUsers, tls, allowedHosts, scheduler);
  }

  public GatewaySettings withTokens(@Nullable Path file) {
    return new GatewaySettings(
        connection, host, port, file, localUsers, tls, allowedHosts, scheduler);
  }

  public GatewaySettings withLocalUsers(boolean admit) {
    return new GatewaySettings(connection, host, port, tokens, admit, tls, allowedHosts, scheduler);
  }

  public GatewaySettings withTls(Path certificate, Path key) {
    Tls files = new Tls(certificate, key);
    return new GatewaySettings(
        connection, host, port, tokens, localUsers, files, allowedHosts, scheduler);
  }

  public GatewaySettings withAllowedHosts(List<String> names) {
    return new GatewaySettings(connection, host, port, tokens, localUsers, tls, names, scheduler);
  }

  public GatewaySettings withScheduler(
      Supplier<String> health,
      Supplier<List<String>> problems,
      Supplier<Map<String, Double>> metrics) {
    LocalScheduler local = new LocalScheduler(health, problems, metrics);
    return new GatewaySettings(
        connection, host, port, tokens, localUsers, tls, allowedHosts, local);
  }
}
