package dev.berth.agent.output;

import dev.berth.avro.LogChunk;
import dev.berth.schemas.SetupException;
import dev.berth.schemas.host.Daemons;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.LongConsumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Sends tasks' output to the logs topic, on a thread of its own. It reads a bounded round of chunks
 * from the attempts in turn, and delivers the round before it reads the next. So while Kafka is
 * away output waits on the disk, and a flood from one task holds up neither the rest nor
 * heartbeats.
 */
public final class LogShipper implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(LogShipper.class);
  private static final long POLL_MS = 100;
  private static final long RETRY_MS = 1_000;
  private static final int ROUND_BYTES = 2 << 20;

  private final Function<LogChunk, CompletableFuture<?>> send;
  private final OutputTrimmer trimmer;
  private final Queue<AttemptLog> added = new ConcurrentLinkedQueue<>();
  private final Deque<AttemptLog> logs = new ArrayDeque<>();
  private final Semaphore news = new Semaphore(0);
  private final Thread thread = Daemons.thread("berth-agent-logs", this::run);
  private LongConsumer onShipped = attemptId -> {};

  public LogShipper(Function<LogChunk, CompletableFuture<?>> send, OutputTrimmer trimmer) {
    this.send = send;
    this.trimmer = trimmer;
  }

  /** Calls {@code onShipped} with an attempt's id once its last chunk has been delivered. */
  public void start(LongConsumer onShipped) {
    this.onShipped = onShipped;
    thread.start();
  }

  public void follow(AttemptLog log) {
    trimmer.watch(log);
    added.add(log);
    wake();
  }

  /** Saves waiting for the next poll, when an attempt has ended. */
  public void wake() {
    news.release();
  }

  private void run() {
    try {
      while (true) {
        for (AttemptLog log = added.poll(); log != null; log = added.poll()) {
          logs.add(log);
        }
        if (!shipRound()) {
          var unused =
              news.tryAcquire(logs.isEmpty() ? Long.MAX_VALUE : POLL_MS, TimeUnit.MILLISECONDS);
          // A round looks at every log, so on a busy node it serves many launches and exits at
          // once.
          Thread.sleep(Math.min(logs.size(), POLL_MS));
          news.drainPermits();
        }
      }
    } catch (InterruptedException closed) {
      // The next agent resumes from the saved places.
    }
  }

  /** Gives true if more is likely to be waiting. */
  private boolean shipRound() throws InterruptedException {
    Map<AttemptLog, List<LogChunk>> round = new LinkedHashMap<>();
    long nowMs = AttemptLog.clockMs();
    long bytes = 0;
    for (int left = logs.size(); left > 0 && bytes < ROUND_BYTES; left--) {
      AttemptLog log = logs.remove();
      List<LogChunk> chunks = log.next(nowMs);
      if (!chunks.isEmpty()) {
        round.put(log, chunks);
        bytes += chunks.stream().mapToLong(chunk -> chunk.getData().remaining()).sum();
      }
      if (!isLast(chunks)) {
        logs.add(log);
      }
    }
    deliver(round.values().stream().flatMap(List::stream).toList());
    round.forEach(
        (log, chunks) -> {
          log.delivered(chunks);
          if (log.isShipped()) {
            onShipped.accept(log.attemptId());
          }
        });
    return bytes >= OutputCursor.PIECE_BYTES;
  }

  private static boolean isLast(List<LogChunk> chunks) {
    return !chunks.isEmpty() && chunks.get(chunks.size() - 1).getLast();
  }

  private void deliver(List<LogChunk> chunks) throws InterruptedException {
    for (boolean warned = false; ; warned = true) {
      try {
        List<CompletableFuture<?>> sent = new ArrayList<>();
        for (LogChunk chunk : chunks) {
          CompletableFuture<?> sending = send.apply(chunk);
          sent.add(sending);
          if (sending.isCompletedExceptionally()) {
            break;
          }
        }
        for (CompletableFuture<?> sending : sent) {
          sending.get();
        }
        return;
      } catch (ExecutionException | RuntimeException e) {
        Thread.sleep(RETRY_MS);
        if (!warned) {
          LOG.warn(
              "cannot ship tasks' output: {}; it stays on the disk until that works",
              SetupException.causeOf(e));
        }
      }
    }
  }

  @Override
  public void close() {
    thread.interrupt();
  }
}
