package dev.berth.benchmarks.faults;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.berth.benchmarks.core.Miscount;
import dev.berth.schemas.host.Daemons;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** A process to kill, freeze and start again, as a service manager would. */
final class Part {
  /** In the order in which they depend on each other. */
  enum Kind {
    BROKER,
    REGISTRY,
    SCHEDULER,
    AGENT,
    ORDER_APP,
    INVOICE_WORKER
  }

  private static final long READY_SECONDS = 120;
  private static final int STARTS = 5;

  private record Life(Process process, CompletableFuture<Boolean> ready) {}

  private final Kind kind;
  private final String name;
  private final ProcessBuilder builder;
  private Life life;
  private boolean killed;
  private boolean frozen;
  private int crashes;

  /** Starts it. Its data is in {@code directory/name}, and its stderr in a log beside that. */
  Part(Kind kind, String name, Path directory, int kafkaPort, int registryPort) throws IOException {
    this.kind = kind;
    this.name = name;
    builder =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                // These lives are too short for the optimising compiler to pay.
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-XX:-UsePerfData",
                "-Xmx1g",
                "-Djava.io.tmpdir=" + directory,
                "-Dorg.slf4j.simpleLogger.log.dev.berth=info",
                "-Dorg.slf4j.simpleLogger.showDateTime=true",
                "-Dorg.slf4j.simpleLogger.dateTimeFormat=HH:mm:ss.SSS",
                "-cp",
                System.getProperty("java.class.path"),
                PartMain.class.getName(),
                kind.name(),
                directory.resolve(name).toString(),
                String.valueOf(kafkaPort),
                String.valueOf(registryPort))
            .redirectError(
                ProcessBuilder.Redirect.appendTo(directory.resolve(name + ".log").toFile()));
    life = launch(builder);
  }

  private static Life launch(ProcessBuilder builder) throws IOException {
    Life life = new Life(builder.start(), new CompletableFuture<>());
    Daemons.thread("part-output", () -> listen(life)).start();
    return life;
  }

  private static void listen(Life life) {
    try (BufferedReader lines = life.process().inputReader(UTF_8)) {
      for (String line = lines.readLine(); line != null; line = lines.readLine()) {
        if (line.equals(PartMain.READY)) {
          life.ready().complete(true);
        }
      }
    } catch (IOException killed) {
      life.ready().complete(false);
    }
    life.ready().complete(false);
  }

  Kind kind() {
    return kind;
  }

  String name() {
    return name;
  }

  /** How often it has ended by itself after it was ready. */
  int crashes() {
    return crashes;
  }

  void kill() throws InterruptedException {
    // Process.destroyForcibly would also close stdin, which is the order to stop its tasks.
    life.process().toHandle().destroyForcibly();
    life.process().waitFor();
    killed = true;
  }

  void freeze() throws IOException, InterruptedException {
    signal("STOP");
    frozen = true;
  }

  /** Undoes whatever was done to it, without waiting. */
  void heal() throws IOException, InterruptedException {
    if (frozen) {
      signal("CONT");
      frozen = false;
    }
    if (!life.process().isAlive()) {
      if (!killed && life.ready().join()) {
        crashes++;
        System.out.printf("%s ended by itself, with code %d%n", name, life.process().exitValue());
      }
      killed = false;
      life = launch(builder);
    }
  }

  /** A part may refuse to start while one that it needs is still coming up. */
  void awaitReady() throws IOException, InterruptedException {
    for (int start = 1; ; start++) {
      if (life.ready().completeOnTimeout(false, READY_SECONDS, TimeUnit.SECONDS).join()) {
        return;
      }
      Miscount.check(
          start < STARTS && life.process().waitFor(1, TimeUnit.SECONDS),
          name + " does not get ready; see its log");
      heal();
    }
  }

  /** Asks it to end, which an agent does only once it has stopped its tasks. */
  void dismiss() throws IOException, InterruptedException {
    if (frozen || kind == Kind.AGENT) {
      heal();
    }
    life.process().getOutputStream().close();
  }

  void awaitEnd() throws InterruptedException {
    if (!life.process().waitFor(30, TimeUnit.SECONDS)) {
      kill();
    }
  }

  private void signal(String signal) throws IOException, InterruptedException {
    new ProcessBuilder("sh", "-c", "kill -s " + signal + " " + life.process().pid())
        .start()
        .waitFor();
  }
}
