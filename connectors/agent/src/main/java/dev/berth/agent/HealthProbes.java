package dev.berth.agent;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.berth.avro.HealthCheck;
import dev.berth.avro.TaskSpec;
import dev.berth.schemas.SetupException;
import dev.berth.schemas.spec.Durations;
import java.io.IOException;
import java.io.OutputStream;
import java.net.ConnectException;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URL;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Runs health checks off the agent's thread, and hands their results back to it. */
final class HealthProbes implements AutoCloseable {
  private static final String LOOPBACK = "127.0.0.1";
  private static final long SHORTEST_TIMEOUT_MS = 2_000;
  private static final long LONGEST_TIMEOUT_MS = 60_000;

  /** One task's check. */
  interface Probe {
    /** Calls back on the agent's thread with the fault in words, or with nothing for a pass. */
    void run(Consumer<Optional<String>> onResult);
  }

  private final ExecutorService threads =
      Executors.newCachedThreadPool(work -> Host.daemon("health", work));
  private final Executor agentThread;
  private final Shell shell;
  private final Launcher launcher;
  private final String address;

  HealthProbes(Executor agentThread, Shell shell, Launcher launcher, String address) {
    this.agentThread = agentThread;
    this.shell = shell;
    this.launcher = launcher;
    this.address = address;
  }

  Probe of(TaskSpec task, AttemptRecord record, String workdir, Map<String, String> environment) {
    HealthCheck check = task.getHealth();
    int timeoutMs =
        (int) Math.min(LONGEST_TIMEOUT_MS, Math.max(SHORTEST_TIMEOUT_MS, check.getEveryMs()));
    Supplier<Optional<String>> once;
    if (check.getCommand() != null) {
      String script = shell.checkScript(workdir, environment, check.getCommand());
      once = () -> command(script, record.mark(), timeoutMs);
    } else {
      String name = check.getPort();
      Integer port =
          record.ports().get(name != null ? name : task.getPorts().stream().findFirst().orElse(""));
      String path = check.getHttp();
      if (port == null || path == null || !path.startsWith("/")) {
        throw new CannotStart("its health check needs a command, or a path and one of its ports");
      }
      once = () -> http(port, path, timeoutMs);
    }
    Optional<String> late = Optional.of("no result within " + Durations.format(timeoutMs));
    return onResult -> {
      var unused =
          CompletableFuture.supplyAsync(once, threads)
              .exceptionally(failure -> Optional.of(SetupException.causeOf(failure)))
              .completeOnTimeout(late, timeoutMs, MILLISECONDS)
              .thenAcceptAsync(onResult, agentThread);
    };
  }

  /** A task may listen on loopback or on the node's address, as well as on both. */
  private Optional<String> http(int port, String path, int timeoutMs) {
    try {
      int status;
      try {
        status = get(LOOPBACK, port, path, timeoutMs);
      } catch (ConnectException e) {
        if (address.equals(LOOPBACK)) {
          throw e;
        }
        status = get(address, port, path, timeoutMs);
      }
      return status >= 200 && status < 400
          ? Optional.empty()
          : Optional.of("GET " + path + " answered " + status);
    } catch (IOException e) {
      return Optional.of("GET " + path + " on port " + port + ": " + SetupException.causeOf(e));
    }
  }

  private static int get(String host, int port, String path, int timeoutMs) throws IOException {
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

  private Optional<String> command(String script, String mark, int timeoutMs) {
    ProcessBuilder builder =
        Launcher.bare(shell.asTaskUser()).redirectOutput(ProcessBuilder.Redirect.DISCARD);
    builder.environment().put(ProcessTable.MARK, mark);
    try {
      Process process = builder.start();
      try (OutputStream input = process.getOutputStream()) {
        input.write(script.getBytes(UTF_8));
      }
      if (!process.waitFor(timeoutMs, MILLISECONDS)) {
        agentThread.execute(() -> launcher.signalGroup(process.pid(), Launcher.Signal.KILL));
        return Optional.of("its command ran for more than " + Durations.format(timeoutMs));
      }
      return process.exitValue() == 0
          ? Optional.empty()
          : Optional.of("its command exited " + process.exitValue());
    } catch (IOException e) {
      return Optional.of("its command could not run: " + SetupException.causeOf(e));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return Optional.of("the agent is stopping");
    }
  }

  @Override
  public void close() {
    threads.shutdown();
  }
}
