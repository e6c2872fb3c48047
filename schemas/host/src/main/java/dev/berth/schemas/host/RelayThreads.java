package dev.berth.schemas.host;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Gives every task a thread at once, but wakes them one by one: each wakes the next before it runs
 * its task. So a thousand quick tasks share a few threads, and none waits behind a slow one. Idle
 * threads end by themselves.
 */
public final class RelayThreads implements Executor {
  private final Queue<Runnable> waiting = new ConcurrentLinkedQueue<>();
  private final AtomicBoolean waking = new AtomicBoolean();
  private final Executor threads;

  public RelayThreads(String name) {
    threads = Executors.newCachedThreadPool(Daemons.named(name));
  }

  @Override
  public void execute(Runnable task) {
    waiting.add(task);
    wakeAnother();
  }

  private void wakeAnother() {
    if (!waiting.isEmpty() && waking.compareAndSet(false, true)) {
      threads.execute(this::work);
    }
  }

  private void work() {
    waking.set(false);
    for (Runnable task = waiting.poll(); task != null; task = waiting.poll()) {
      wakeAnother();
      task.run();
      // The next task must not get this one's interrupt.
      Thread.interrupted();
    }
  }
}
