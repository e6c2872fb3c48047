package dev.berth.agent.attempts;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.berth.agent.driver.TaskHandle;
import dev.berth.agent.driver.TaskLaunch;
import dev.berth.agent.node.LaunchFailure;
import dev.berth.avro.HealthCheck;
import dev.berth.schemas.SetupException;
import dev.berth.schemas.spec.Durations;
import java.io.IOException;
import java.net.ConnectException;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URL;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/** One task's health check, by HTTP or by a command. */
final class HealthProbe {
  private static final String LOOPBACK = "127.0.0.1";
  private static final long SHORTEST_TIMEOUT_MS = 2_000;
  private static final long LONGEST_TIMEOUT_MS = 60_000;

  private final TaskLaunch launch;
  private final HealthCheck check;
  private final String address;
  private final int timeoutMs;
  private final int port;

  HealthProbe(TaskLaunch launch, String address) {
    this.launch = launch;
    this.check = launch.task().getHealth();
    this.address = address;
    timeoutMs =
        (int) Math.min(LONGEST_TIMEOUT_MS, Math.max(SHORTEST_TIMEOUT_MS, check.getEveryMs()));
    String firstName = launch.task().getPorts().stream().findFirst().orElse("");
    String name = Objects.requireNonNullElse(check.getPort(), firstName);
    port = launch.attempt().record().ports().getOrDefault(name, 0);
    if (check.getCommand() == null
        && (port == 0 || check.getHttp() == null || !check.getHttp().startsWith("/"))) {
      throw LaunchFailure.ofJob("its health check needs a command, or a path and one of its ports");
    }
  }

  /** Gives the fault in words, or nothing for a pass. */
  CompletableFuture<Optional<String>> run(TaskHandle task, Executor background) {
    Optional<String> late = Optional.of("no result within " + Durations.format(timeoutMs));
    CompletableFuture<Optional<String>> result =
        check.getCommand() != null
            ? task.check(launch, check.getCommand(), timeoutMs)
            : CompletableFuture.supplyAsync(() -> http(check.getHttp()), background)
                .completeOnTimeout(late, timeoutMs, MILLISECONDS);
    return result.exceptionally(failure -> Optional.of(SetupException.causeOf(failure)));
  }

  /** A task may listen on loopback or on the node's address, as well as on both. */
  private Optional<String> http(String path) {
    try {
      int status;
      try {
        status = get(LOOPBACK, path);
      } catch (ConnectException e) {
        if (address.equals(LOOPBACK)) {
          throw e;
        }
        status = get(address, path);
      }
      return status >= 200 && status < 400
          ? Optional.empty()
          : Optional.of("GET " + path + " answered " + status);
    } catch (IOException e) {
      return Optional.of("GET " + path + " on port " + port + ": " + SetupException.causeOf(e));
    }
  }

  private int get(String host, String path) throws IOException {
    HttpURLConnection connection =
        (HttpURLConnection) new URL("http", host, port, path).openConnection(Proxy.NO_PROXY);
    try {
      connection.setInstanceFollowRedirects(false);
      connection.setConnectTimeout(timeoutMs);
      connection.setReadTimeout(timeoutMs);
      connection.setRequestProperty("Accept", "*/*");
      connection.setRequestProperty("Connection", "close");
      return connection.getResponseCode();
    } finally {
      connection.disconnect();
    }
  }
}
