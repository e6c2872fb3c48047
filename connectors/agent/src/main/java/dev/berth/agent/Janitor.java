package dev.berth.agent;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingDeque;
import java.util.concurrent.LinkedBlockingDeque;

/**
 * Removes the directories of closed attempts, oldest first: when they are old, when they are too
 * many, or when the disk is getting full. It uses {@code rm}, which a task cannot lead astray by
 * swapping a directory for a link.
 */
final class Janitor implements AutoCloseable {
  private static final int MOST_KEPT = 10_000;
  private static final int AT_ONCE = 100;
  private static final long EVERY_MS = 1_000;

  private record Closed(AttemptFiles files, long atMs) {}

  private final BlockingDeque<Closed> kept = new LinkedBlockingDeque<>();
  private final Thread thread = Host.daemon("janitor", this::run);
  private final AgentSettings settings;
  private final DataDirectory data;
  private final List<String> remove = new ArrayList<>();
  private volatile boolean removing;

  Janitor(AgentSettings settings, DataDirectory data) {
    this.settings = settings;
    this.data = data;
    remove.addAll(List.of(Host.require("rm", "coreutils"), "-rf"));
  }

  void start() {
    thread.start();
  }

  void add(AttemptFiles files, long closedAtMs) {
    kept.add(new Closed(files, closedAtMs));
  }

  /** Whether launches lack room that the removal of closed attempts cannot give. */
  boolean isOutOfRoom() {
    return kept.isEmpty() && !removing && data.freeBytes() < settings.minFreeBytes();
  }

  private void run() {
    // Where rm can, it leaves alone what a task has mounted.
    if (Host.run(with(remove, List.of("--one-file-system"))).isPresent()) {
      remove.add("--one-file-system");
    }
    try {
      while (!thread.isInterrupted()) {
        removing = true;
        List<String> due = takeDue();
        removing = !due.isEmpty();
        if (due.isEmpty()) {
          Thread.sleep(EVERY_MS);
        } else if (Host.run(with(remove, due)).isEmpty()) {
          // Some tools leave directories that their owner may not write to.
          Host.find("chmod")
              .filter(chmod -> Host.userId() != 0)
              .ifPresent(chmod -> Host.run(with(List.of(chmod, "-R", "u+rwX"), due)));
          if (Host.run(with(remove, due)).isEmpty() && !thread.isInterrupted()) {
            Agent.LOG.warn("cannot remove all old task directories under {}", data.attempts());
          }
        }
      }
    } catch (InterruptedException closed) {
      // The next agent finds what is left.
    }
  }

  private List<String> takeDue() {
    List<String> due = new ArrayList<>();
    long expiredMs = System.currentTimeMillis() - settings.keepMs();
    // One at a time for room, as the first may be enough.
    boolean needsRoom = !kept.isEmpty() && data.freeBytes() / 2 < settings.minFreeBytes();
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
