package dev.berth.embedded;

import dev.berth.schemas.SetupException;
import dev.berth.schemas.host.DirectoryLock;
import dev.berth.schemas.host.PrivateFiles;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.net.BindException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.regex.Pattern;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.utils.Utils;
import org.apache.kafka.metadata.storage.Formatter;

/**
 * A real one-node Kafka cluster inside this process. It listens on loopback, and its listeners and
 * its data are closed to other accounts than its own and root.
 */
public final class Broker implements AutoCloseable {
  /**
   * Where and how a broker runs.
   *
   * @param data made if it is missing, and reopened otherwise
   * @param port 0 picks a free one
   * @param overrides any broker settings. The listeners are named CLIENT and CONTROLLER
   */
  public record Settings(Path data, int port, Map<String, String> overrides) {
    public Settings(Path data, int port) {
      this(data, port, Map.of());
    }

    /** A broker that has every record on the disk before it acknowledges or serves it. */
    public static Settings durable(Path data, int port) {
      return new Settings(data, port, Map.of("log.flush.interval.messages", "1"));
    }

    /** Leaves out the overrides, which may hold passwords. */
    @Override
    public String toString() {
      return "broker on port " + port + " with " + data;
    }
  }

  private static final Pattern CONTENT = Pattern.compile("broker\\.lock|logs(\\.new)?");
  private static final int BIND_ATTEMPTS = 3;
  private static final String LOGS = "logs";

  private final KafkaNode node;
  private final int port;
  private final DirectoryLock lock;
  private final AtomicBoolean closed = new AtomicBoolean();

  private Broker(KafkaNode node, int port, DirectoryLock lock) {
    this.node = node;
    this.port = port;
    this.lock = lock;
  }

  /** Returns once the broker takes requests. */
  public static Broker start(Settings settings) {
    DirectoryLock lock = lock(settings.data());
    try {
      Path logs = PrivateFiles.restrict(format(lock.directory()));
      for (int attempt = 1; ; attempt++) {
        try {
          return launch(settings, logs, lock);
        } catch (RuntimeException e) {
          // A port that was free a moment ago can be taken before Kafka binds it.
          if (attempt == BIND_ATTEMPTS || e instanceof SetupException || !failedToBind(e)) {
            throw e;
          }
        }
      }
    } catch (Exception e) {
      lock.close();
      throw e instanceof SetupException clear
          ? clear
          : new SetupException(
              "cannot start Kafka in %s: %s".formatted(settings.data(), SetupException.causeOf(e)),
              e);
    }
  }

  private static DirectoryLock lock(Path data) {
    try {
      return DirectoryLock.tryTake(PrivateFiles.dataDirectory(data, CONTENT), "broker.lock")
          .orElseThrow(
              () ->
                  new SetupException(
                      "the data directory %s is in use by another broker; stop it or choose another directory"
                          .formatted(data)));
    } catch (IOException e) {
      throw new SetupException(
          "cannot use %s as a data directory; choose a directory that you can write to"
              .formatted(data),
          e);
    }
  }

  private static Broker launch(Settings settings, Path logs, DirectoryLock lock) {
    int port = Loopback.claim("Kafka", settings.port());
    int controllerPort = Loopback.claim("Kafka", 0);
    while (controllerPort == port) {
      controllerPort = Loopback.claim("Kafka", 0);
    }
    Map<String, String> config = BrokerConfig.of(logs, port, controllerPort);
    if (StaleBrokerSession.wasKilled(logs)) {
      StaleBrokerSession.end(config, Loopback.HOST + ":" + controllerPort);
    }
    config.putAll(settings.overrides());
    KafkaNode node = new KafkaNode(config);
    node.start();
    return new Broker(node, port, lock);
  }

  private static boolean failedToBind(Throwable failure) {
    return failure instanceof BindException
        || (failure.getCause() != null && failedToBind(failure.getCause()));
  }

  /** Formats aside and then renames, so that a kill cannot leave half a cluster behind. */
  private static Path format(Path data) throws Exception {
    Path logs = data.resolve(LOGS);
    if (Files.exists(logs)) {
      return logs;
    }
    Path fresh = data.resolve("logs.new");
    Utils.delete(fresh.toFile());
    new Formatter()
        .setPrintStream(
            new PrintStream(OutputStream.nullOutputStream(), false, StandardCharsets.UTF_8))
        .setNodeId(BrokerConfig.NODE_ID)
        .setClusterId(Uuid.randomUuid().toString())
        .setControllerListenerName("CONTROLLER")
        .addDirectory(fresh.toString())
        .setMetadataLogDirectory(fresh.toString())
        .run();
    return Files.move(fresh, logs);
  }

  /**
   * Puts the names of all partitions so far on the disk. Kafka flushes a partition's directory with
   * its first record, but not the directories above it.
   */
  public void flushDirectories() {
    try {
      for (Path at = lock.directory().resolve(LOGS); at != null; at = at.getParent()) {
        // One that this account cannot write to has gained no entry from it.
        if (Files.isReadable(at) && Files.isWritable(at)) {
          Utils.flushDir(at);
        }
      }
    } catch (IOException e) {
      throw new SetupException(
          "cannot write %s to the disk (%s); check the disk, or choose another directory"
              .formatted(lock.directory(), SetupException.causeOf(e)),
          e);
    }
  }

  public int port() {
    return port;
  }

  /** The value for {@code bootstrap.servers}. */
  public String bootstrap() {
    return Loopback.HOST + ":" + port;
  }

  @Override
  public void close() {
    if (closed.compareAndSet(false, true)) {
      try {
        node.stop();
        node.awaitStop();
      } finally {
        lock.close();
      }
    }
  }

  /** Runs a broker as its own process, which prints {@code ready HOST:PORT} once it is. */
  public static void main(String[] arguments) {
    if (arguments.length < 2 || !arguments[1].matches("\\d{1,5}")) {
      System.err.println("usage: Broker DIRECTORY PORT [SETTING=VALUE]...");
      System.exit(2);
    }
    Map<String, String> overrides = new HashMap<>();
    for (int i = 2; i < arguments.length; i++) {
      String[] setting = arguments[i].split("=", 2);
      overrides.put(setting[0], setting.length == 2 ? setting[1] : "");
    }
    try {
      Broker broker =
          start(new Settings(Path.of(arguments[0]), Integer.parseInt(arguments[1]), overrides));
      Runtime.getRuntime().addShutdownHook(new Thread(broker::close));
      System.out.println("ready " + broker.bootstrap());
      broker.node.awaitStop();
    } catch (SetupException e) {
      System.err.println(e.getMessage());
      System.exit(1);
    }
  }
}
