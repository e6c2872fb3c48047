package dev.berth.agent.attempts;

import dev.berth.agent.disk.DataDirectory;
import dev.berth.agent.driver.TaskDriver;
import dev.berth.schemas.host.Daemons;
import java.io.IOException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Drops downloads and images that have gone unused, and sooner if the disk is getting full. */
public final class CacheSweeper implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(CacheSweeper.class);
  private static final long EVERY_MS = 1_000;

  /** An image must last from its pull until its container is made. */
  private static final long LEAST_KEEP_MS = 5_000;

  private final Thread thread = Daemons.thread("berth-agent-sweeper", this::run);
  private final DataDirectory data;
  private final TaskDriver driver;
  private final long keepMs;
  private final long minFreeBytes;

  public CacheSweeper(DataDirectory data, TaskDriver driver, long keepMs, long minFreeBytes) {
    this.data = data;
    this.driver = driver;
    this.keepMs = keepMs;
    this.minFreeBytes = minFreeBytes;
  }

  public void start() {
    thread.start();
  }

  private void run() {
    try {
      while (true) {
        Thread.sleep(EVERY_MS);
        boolean needsRoom = data.freeBytes() / 2 < minFreeBytes;
        try {
          driver.sweep(
              System.currentTimeMillis() - Math.max(LEAST_KEEP_MS, needsRoom ? 0 : keepMs));
        } catch (IOException e) {
          LOG.debug("cannot sweep {}", data.cache(), e);
        }
      }
    } catch (InterruptedException closed) {
      // The next agent finds what is left.
    }
  }

  @Override
  public void close() {
    thread.interrupt();
  }
}
