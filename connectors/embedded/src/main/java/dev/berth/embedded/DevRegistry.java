package dev.berth.embedded;

import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.util.Map;

/**
 * A schema registry for development and tests, on loopback and for its own account. It serves
 * enough of Confluent's API for their serializers, and keeps its schemas in a topic, so they last
 * as long as the records do. A broker may have only one at a time.
 */
public final class DevRegistry implements AutoCloseable {
  /**
   * Where a registry runs.
   *
   * @param port 0 picks a free one
   * @param kafka further settings for its Kafka clients
   */
  public record Settings(String bootstrap, int port, Map<String, String> kafka) {
    public Settings(String bootstrap, int port) {
      this(bootstrap, port, Map.of());
    }

    /** Leaves out the Kafka settings, which may hold passwords. */
    @Override
    public String toString() {
      return "registry on port " + port + " with Kafka at " + bootstrap;
    }
  }

  private static final int BACKLOG = 1_024;

  private final SchemaLog log;
  private final HttpServer server;
  private final RegistryAccountGuard door = new RegistryAccountGuard();

  private DevRegistry(SchemaLog log, Subjects subjects, HttpServer server) {
    this.log = log;
    this.server = server;
    server.createContext("/", new RegistryApi(subjects, door));
    server.setExecutor(door);
    server.start();
  }

  public static DevRegistry start(Settings settings) {
    // The JDK's server writes headers and body apart, so Nagle's algorithm would hold each answer
    // for 40 ms. This property is its only switch.
    System.setProperty("sun.net.httpserver.nodelay", "true");
    SchemaLog log = new SchemaLog(settings.bootstrap(), settings.kafka());
    try {
      Subjects subjects = new Subjects(log);
      return new DevRegistry(
          log, subjects, HttpServer.create(Loopback.address(settings.port()), BACKLOG));
    } catch (IOException e) {
      log.close();
      throw Loopback.cannotListen("the schema registry", settings.port(), e);
    } catch (RuntimeException e) {
      log.close();
      throw e;
    }
  }

  public int port() {
    return server.getAddress().getPort();
  }

  public String url() {
    return "http://" + Loopback.HOST + ":" + port();
  }

  @Override
  public void close() {
    server.stop(0);
    door.close();
    log.close();
  }
}
