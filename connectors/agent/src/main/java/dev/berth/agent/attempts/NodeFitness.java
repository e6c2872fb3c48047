package dev.berth.agent.attempts;

import dev.berth.agent.disk.AttemptOutcome;
import dev.berth.agent.disk.DataDirectory;
import dev.berth.agent.driver.TaskDriver;
import dev.berth.agent.node.Linux;
import dev.berth.schemas.SetupException;
import dev.berth.schemas.host.Daemons;
import java.io.IOException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Whether the node can launch anything. The disk is looked at every second. A trial task is run at
 * the start, after a launch has gone wrong, and every second until the node has recovered.
 */
public final class NodeFitness implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(NodeFitness.class);
  private static final long EVERY_MS = 1_000;

  private final Thread thread = Daemons.thread("berth-agent-fitness", this::run);
  private final DataDirectory data;
  private final TaskDriver driver;
  private final long minFreeBytes;
  private volatile @Nullable String fault;

  public NodeFitness(DataDirectory data, TaskDriver driver, long minFreeBytes) {
    this.data = data;
    this.driver = driver;
    this.minFreeBytes = minFreeBytes;
  }

  /** Probes once before it returns, so that the first heartbeat has the result. */
  public void start() {
    probe();
    thread.start();
  }

  /** As last found. */
  @Nullable String fault() {
    return fault;
  }

  /** Probes only if there is cause to. It may block. */
  Optional<String> check() {
    return fault == null && diskFault().isEmpty() ? Optional.empty() : probe();
  }

  synchronized Optional<String> probe() {
    Optional<String> found = diskFault().or(this::writeFault).or(driver::probe);
    // An interrupt fails the probe, and says nothing of the node.
    if (!Thread.currentThread().isInterrupted()) {
      if (found.isPresent() && fault == null) {
        LOG.warn("the node can launch nothing until this is mended: {}", found.get());
      } else if (found.isEmpty() && fault != null) {
        LOG.warn("the node can launch tasks again");
      }
      fault = found.map(text -> AttemptOutcome.byNodeFault(text).message()).orElse(null);
    }
    return found;
  }

  /** Its words hold no figure that keeps changing, as each change is a write in the scheduler. */
  private Optional<String> diskFault() {
    if (!data.isIntact()) {
      return Optional.of("the agent's files in %s were removed; restart it".formatted(data.root()));
    }
    return data.freeBytes() >= minFreeBytes
        ? Optional.empty()
        : Optional.of(
            "the node's disk is full: a launch needs %s free under %s"
                .formatted(Linux.size(minFreeBytes), data.root()));
  }

  private Optional<String> writeFault() {
    try {
      data.tryWriting();
      return Optional.empty();
    } catch (IOException e) {
      return Optional.of(cannotWrite(e));
    }
  }

  String cannotWrite(IOException cause) {
    return "cannot write to %s: %s".formatted(data.root(), SetupException.causeOf(cause));
  }

  private void run() {
    try {
      while (true) {
        Thread.sleep(EVERY_MS);
        check();
      }
    } catch (InterruptedException closed) {
      // The next agent probes for itself.
    }
  }

  @Override
  public void close() {
    thread.interrupt();
  }
}
