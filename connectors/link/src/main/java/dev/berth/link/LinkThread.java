package dev.berth.link;

import dev.berth.schemas.host.Daemons;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import java.util.function.LongUnaryOperator;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The one thread that owns a node's state. Other threads hand it their news. It takes in all that
 * has come and then makes one step, so the busier the node, the larger its batches.
 */
final class LinkThread implements Executor, AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(LinkThread.class);
  private static final long LONGEST_WAIT_MS = 1_000;

  private final BlockingQueue<Runnable> news = new LinkedBlockingQueue<>();
  private final CompletableFuture<Void> ended = new CompletableFuture<>();
  private final LongSupplier clockMs;
  private volatile boolean started;
  private volatile boolean closed;

  LinkThread(LongSupplier clockMs) {
    this.clockMs = clockMs;
  }

  /**
   * A step takes the time, and gives the time of the next. After each, news is left to gather for
   * {@code restMs}.
   */
  void start(LongUnaryOperator step, LongSupplier restMs) {
    started = true;
    Daemons.thread("berth-node", () -> run(step, restMs)).start();
  }

  @Override
  public void execute(Runnable work) {
    if (!closed) {
      news.add(work);
    }
  }

  /** Fails if a step threw. */
  CompletableFuture<Void> ended() {
    return ended;
  }

  private void run(LongUnaryOperator step, LongSupplier restMs) {
    try {
      List<Runnable> batch = new ArrayList<>();
      while (!closed) {
        long nowMs = clockMs.getAsLong();
        long waitMs = Math.min(LONGEST_WAIT_MS, step.applyAsLong(nowMs) - nowMs);
        long restedMs = Math.max(0, Math.min(waitMs, restMs.getAsLong()));
        TimeUnit.MILLISECONDS.sleep(restedMs);
        Runnable first = news.poll(waitMs - restedMs, TimeUnit.MILLISECONDS);
        if (first != null) {
          batch.add(first);
          news.drainTo(batch);
          batch.forEach(Runnable::run);
          batch.clear();
        }
      }
      ended.complete(null);
    } catch (InterruptedException | RuntimeException | Error e) {
      closed = true;
      LOG.error("the node has failed, and sends no more heartbeats", e);
      ended.completeExceptionally(e);
    }
  }

  /** Waits for the current step. An interrupt would close whatever file that is writing. */
  @Override
  public void close() {
    closed = true;
    news.add(() -> {});
    if (started) {
      ended.exceptionally(failure -> null).join();
    } else {
      ended.complete(null);
    }
  }
}
