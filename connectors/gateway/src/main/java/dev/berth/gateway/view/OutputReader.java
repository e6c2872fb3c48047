package dev.berth.gateway.view;

import dev.berth.avro.LogChunk;
import dev.berth.avro.LogStream;
import dev.berth.avro.Outcome;
import dev.berth.avro.TaskStatus;
import dev.berth.schemas.wire.Keys;
import dev.berth.schemas.wire.Partitions;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * One request's way through a job's output. Chunks are chosen by the job's id and not its name, so
 * nothing of an earlier or later job of that name is ever shown.
 *
 * <p>Output and status travel apart, so a job can be seen to end before its last lines come. A
 * reader of an ended job therefore waits for the last chunk of each attempt that ended lately, for
 * as long as chunks keep coming.
 */
public final class OutputReader {
  private static final long POLL_MS = 50;
  private static final long QUIET_NS = TimeUnit.SECONDS.toNanos(5);
  private static final long LATELY_MS = 60_000;

  /** Bytes of one attempt's stream, after {@code skipped} that never reached the topic. */
  @SuppressWarnings("ArrayRecordComponent") // Pieces are written out, and never compared.
  public record Piece(
      int instance,
      long attemptId,
      String node,
      LogStream stream,
      long offset,
      long skipped,
      byte[] data) {}

  private final PoolView pool;
  private final TrackedJob job;
  private final OutputQuery query;
  private final PartitionLog<LogChunk> partition;
  private final Predicate<String> ownKey;
  private final OutputPositions positions = new OutputPositions();
  private final long latelyMs = System.currentTimeMillis() - LATELY_MS;
  private final long endAtStart;
  private final @Nullable OutputTail tail;
  private long offset;
  private long activeAtNs = System.nanoTime();
  private long judgedRevision = -1;
  private boolean over;
  private boolean finished;

  OutputReader(TopicLog<LogChunk> log, PoolView pool, TrackedJob job, OutputQuery query)
      throws InterruptedException {
    this.pool = pool;
    this.job = job;
    this.query = query;
    String name = job.status().getName();
    ownKey = Keys.log(pool.name(), name)::equals;
    partition = log.partition(Partitions.ofLogs(pool.name(), name, log.partitions()));
    endAtStart = partition.end();
    offset = partition.offsetAt(job.status().getSubmittedMs() - LATELY_MS, endAtStart);
    if (query.tail() == null) {
      tail = null;
      return;
    }
    OutputTail lines = new OutputTail(query.tail(), endAtStart);
    partition.scanBack(
        offset,
        endAtStart,
        ownKey,
        entry -> {
          LogChunk chunk = entry.value();
          return chunk.getJobId() != job.id()
              || !query.shows(chunk)
              || lines.add(entry.offset(), chunk.getData());
        });
    tail = lines;
    // Last chunks that came lately have to be seen, even if they are not shown.
    long lately = partition.offsetAt(latelyMs - LATELY_MS, endAtStart);
    offset = Math.min(lines.offset(), Math.max(offset, lately));
  }

  public boolean finished() {
    return finished;
  }

  /** The next pieces, after a short wait if there are none. */
  public List<Piece> next() throws InterruptedException {
    if (offset >= endAtStart && isDone()) {
      finished = true;
      return List.of();
    }
    List<Piece> pieces = new ArrayList<>();
    if (partition.awaitBeyond(offset, POLL_MS)) {
      PartitionLog.Slice<LogChunk> slice = partition.read(offset, ownKey);
      offset = slice.next();
      for (PartitionLog.Entry<LogChunk> entry : slice.entries()) {
        take(entry.offset(), entry.value(), pieces);
      }
    }
    return pieces;
  }

  /** Whether every attempt that ended lately has sent its last chunk. */
  public boolean complete() {
    for (TaskStatus task : pool.tasks(job.id())) {
      if (isWanted(task)
          && task.getEndedMs() != null
          && task.getEndedMs() >= latelyMs
          && task.getOutcome() != Outcome.LOST
          && !positions.isClosed(task.getAttemptId())) {
        return false;
      }
    }
    return true;
  }

  private boolean isDone() throws InterruptedException {
    if (!isOver()) {
      activeAtNs = System.nanoTime();
      return !query.follow();
    }
    boolean quiet = System.nanoTime() - activeAtNs > QUIET_NS && !partition.awaitBeyond(offset, 0);
    return quiet || complete();
  }

  /** Whether the job, or the one attempt that was asked for, has ended. */
  private boolean isOver() throws InterruptedException {
    if (job.gone()) {
      return true;
    }
    if (judgedRevision != job.revision()) {
      judgedRevision = job.revision();
      over =
          TrackedJob.isOver(pool.settled(job)) || (query.attemptId() != null && !isAnyWantedLive());
    }
    return over;
  }

  private boolean isAnyWantedLive() {
    for (TaskStatus task : pool.tasks(job.id())) {
      if (isWanted(task) && PoolView.isLive(task)) {
        return true;
      }
    }
    return false;
  }

  private boolean isWanted(TaskStatus task) {
    return task.getAttemptId() != null && query.covers(task.getInstance(), task.getAttemptId());
  }

  private void take(long chunkOffset, LogChunk chunk, List<Piece> pieces) {
    if (chunk.getJobId() != job.id() || !query.covers(chunk.getInstance(), chunk.getAttemptId())) {
      return;
    }
    activeAtNs = System.nanoTime();
    Long before = positions.before(chunk);
    positions.advance(chunk);
    long start = chunk.getOffset();
    // What comes before a tail is left out on purpose, so it is no gap.
    long expected = before != null ? before : chunkOffset < endAtStart && tail != null ? start : 0;
    long hidden = Math.max(expected - start, tail == null ? 0 : tail.hiddenBytes(chunkOffset));
    int length = chunk.getData().remaining();
    boolean gap = start > expected && hidden == 0;
    if (query.shows(chunk) && (hidden < length || gap)) {
      byte[] data = new byte[length - (int) hidden];
      chunk.getData().get(chunk.getData().position() + (int) hidden, data);
      pieces.add(
          new Piece(
              chunk.getInstance(),
              chunk.getAttemptId(),
              chunk.getNode(),
              chunk.getStream(),
              start + hidden,
              gap ? start - expected : 0,
              data));
    }
  }
}
