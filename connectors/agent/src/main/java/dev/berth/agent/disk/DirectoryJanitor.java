package dev.berth.agent.disk;

import dev.berth.agent.node.Linux;
import dev.berth.schemas.host.Daemons;
import dev.berth.schemas.host.UnixAccount;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingDeque;
import java.util.concurrent.LinkedBlockingDeque;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Removes the directories of closed attempts, oldest first: when they are old, when they are too
 * many, or when the disk is getting full. It uses {@code rm}, which a task cannot lead astray by
 * swapping a directory for a link.
 */
public final class DirectoryJanitor implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(DirectoryJanitor.class);
  private static final int MOST_KEPT = 10_000;
  private static final int AT_ONCE = 100;
  private static final long EVERY_MS = 1_000;

  private record Closed(AttemptFiles files, long atMs) {}

  private final BlockingDeque<Closed> kept = new LinkedBlockingDeque<>();
  private final Thread thread = Daemons.thread("berth-agent-janitor", this::run);
  private final boolean isRoot = UnixAccount.own().equals(UnixAccount.ROOT);
  private final long keepMs;
  private final long minFreeBytes;
  private final DataDirectory data;
  private final List<String> remove = new ArrayList<>();
  private volatile boolean removing;

  public DirectoryJanitor(DataDirectory data, long keepMs, long minFreeBytes) {
    this.keepMs = keepMs;
    this.minFreeBytes = minFreeBytes;
    this.data = data;
    remove.addAll(List.of(Linux.require("rm", "coreutils"), "-rf"));
  }

  public void start() {
    thread.start();
  }

  public void add(AttemptFiles files, long closedAtMs) {
    kept.add(new Closed(files, closedAtMs));
  }

  /** Whether launches lack room that the removal of closed attempts cannot give. */
  public boolean isOutOfRoom() {
    return kept.isEmpty() && !removing && data.freeBytes() < minFreeBytes;
  }

  private void run() {
    // Where rm can, it leaves alone what a task has mounted.
    if (Linux.run(with(remove, List.of("--one-file-system"))).isPresent()) {
      remove.add("--one-file-system");
    }
    try {
      while (!thread.isInterrupted()) {
        removing = true;
        List<String> due = takeDue();
        removing = !due.isEmpty();
        if (due.isEmpty()) {
          Thread.sleep(EVERY_MS);
        } else if (Linux.run(with(remove, due)).isEmpty()) {
          // Some tools leave directories that their owner may not write to.
          Linux.find("chmod")
              .filter(chmod -> !isRoot)
              .ifPresent(chmod -> Linux.run(with(List.of(chmod, "-R", "u+rwX"), due)));
          if (Linux.run(with(remove, due)).isEmpty() && !thread.isInterrupted()) {
            LOG.warn("cannot remove all old task directories under {}", data.attempts());
          }
        }
      }
    } catch (InterruptedException closed) {
      // The next agent finds what is left.
    }
  }

  private List<String> takeDue() {
    List<String> due = new ArrayList<>();
    long expiredMs = System.currentTimeMillis() - keepMs;
    // One at a time for room, as the first may be enough.
    boolean needsRoom = !kept.isEmpty() && data.freeBytes() / 2 < minFreeBytes;
    for (Closed oldest = kept.peek();
        oldest != null && due.size() < AT_ONCE;
        oldest = kept.peek()) {
      if (oldest.atMs() > expiredMs && kept.size() <= MOST_KEPT && !(needsRoom && due.isEmpty())) {
        break;
      }
      due.add(kept.remove().files().directory().toString());
    }
    return due;
  }

  private static List<String> with(List<String> command, List<String> arguments) {
    List<String> words = new ArrayList<>(command);
    words.addAll(arguments);
    return words;
  }

  @Override
  public void close() {
    thread.interrupt();
  }
}
