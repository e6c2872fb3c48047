package dev.berth.embedded;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.kafka.common.utils.Utils;

/**
 * A broker and a registry for all the tests in a JVM, started on first use and removed at exit.
 * Tests keep apart by topic prefix:
 *
 * <pre>{@code
 * new Connection(SharedKafka.bootstrap(), SharedKafka.registry(), SharedKafka.newPrefix())
 * }</pre>
 */
public final class SharedKafka {
  private static final AtomicInteger PREFIXES = new AtomicInteger();
  private static final SharedKafka INSTANCE = new SharedKafka();

  private final Path data;
  private final Broker broker;
  private final DevRegistry registry;

  private SharedKafka() {
    try {
      data = Files.createTempDirectory("berth-kafka");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    broker = Broker.start(new Broker.Settings(data, 0));
    registry = DevRegistry.start(new DevRegistry.Settings(broker.bootstrap(), 0));
    Runtime.getRuntime().addShutdownHook(new Thread(this::remove));
  }

  public static String bootstrap() {
    return INSTANCE.broker.bootstrap();
  }

  /** The registry's URL. */
  public static String registry() {
    return INSTANCE.registry.url();
  }

  /** A topic prefix that no other test has. */
  public static String newPrefix() {
    return "test" + PREFIXES.incrementAndGet();
  }

  private void remove() {
    registry.close();
    broker.close();
    try {
      Utils.delete(data.toFile());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
