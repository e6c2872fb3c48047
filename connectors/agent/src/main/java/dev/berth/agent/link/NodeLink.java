package dev.berth.agent.link;

import dev.berth.avro.Heartbeat;
import dev.berth.avro.LogChunk;
import dev.berth.avro.Rejection;
import dev.berth.avro.RejectionCode;
import dev.berth.kafka.Connection;
import dev.berth.kafka.Follower;
import dev.berth.kafka.Listener;
import dev.berth.kafka.Reading;
import dev.berth.schemas.wire.Keys;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import org.apache.avro.specific.SpecificRecord;
import org.jspecify.annotations.Nullable;

/**
 * Joins a pool as a node: hands placements to a {@link NodeWork}, and sends its reports in
 * heartbeats. Other threads reach that work's state through {@link #execute}.
 */
public final class NodeLink implements Executor, AutoCloseable {
  private static final Duration CATCH_UP_TIMEOUT = Duration.ofMinutes(2);

  private final Connection connection;
  private final String pool;
  private final Heartbeat self;
  private final long heartbeatMs;
  private final NodeLease lease;
  private final LinkThread thread;
  private final NodeRefusals refusals;
  private final LinkProducers producers;
  private final List<Follower> followers = new CopyOnWriteArrayList<>();
  private CompletableFuture<Void> delivery = new CompletableFuture<>();

  /**
   * Waits for as long as the registry and its copy are both away.
   *
   * @param self what every heartbeat says; its sequence is the one before the first
   * @param heartbeatMs the longest time between heartbeats
   */
  public NodeLink(
      Connection connection, String pool, Heartbeat self, long heartbeatMs, NodeLease lease) {
    this.connection = connection;
    this.pool = pool;
    this.self = self;
    this.heartbeatMs = heartbeatMs;
    this.lease = lease;
    this.thread = new LinkThread(lease::nowMs);
    this.refusals = new NodeRefusals(pool, self, heartbeatMs);
    this.producers = new LinkProducers(connection, pool);
  }

  /** Returns once the node's placements have been read to their end. */
  public void start(NodeWork work) {
    // Before the first heartbeat, so that its refusal is not missed.
    follow(
        Reading.of(connection.topics().rejections())
            .partitionOfPool(pool)
            .keys(Keys.rejection(pool, null)::equals)
            .fromEnd(),
        entry -> hear(entry.value(), work));
    HeartbeatSender heartbeats =
        new HeartbeatSender(self, heartbeatMs, work, lease, producers::sendHeartbeat, thread);
    PlacementFeed feed = new PlacementFeed(pool, self, thread, work, refusals);
    thread.start(
        nowMs -> {
          feed.deliver();
          long nextMs = Math.min(work.step(nowMs), heartbeats.step(nowMs));
          refusals.expire(nowMs);
          if (heartbeats.areDelivered()) {
            delivery.complete(null);
          }
          return nextMs;
        },
        work::restMs);
    follow(feed.reading(connection), feed);
  }

  private <T extends SpecificRecord> void follow(Reading<T> reading, Listener<T> listener) {
    Follower follower = Follower.start(connection, reading, listener);
    followers.add(follower);
    follower.awaitCaughtUp(CATCH_UP_TIMEOUT);
  }

  private void hear(@Nullable Rejection rejection, NodeWork work) {
    if (rejection != null && refusals.concernsUs(rejection)) {
      execute(
          () -> {
            refusals.hear(rejection, lease.nowMs());
            if (rejection.getCode() == RejectionCode.CONFLICT) {
              work.fenceOff(rejection.getTimeMs());
            }
          });
    }
  }

  /** Runs this on the link's thread, before its next step. */
  @Override
  public void execute(Runnable news) {
    thread.execute(news);
  }

  /** Completes once the broker has the chunk. It may block while Kafka is away. */
  public CompletableFuture<?> sendLog(LogChunk chunk) {
    return producers.sendLog(chunk);
  }

  /** Why the scheduler is refusing this node, if it is. */
  public Optional<String> refusal() {
    return refusals.current();
  }

  /** Completes once the broker has all that the work has to report. For one caller at a time. */
  public CompletableFuture<Void> flush() {
    CompletableFuture<Void> delivered = new CompletableFuture<>();
    execute(() -> delivery = delivered);
    return delivered;
  }

  /** Completes when the link is closed, and fails if the work threw. */
  public CompletableFuture<Void> ended() {
    return thread.ended();
  }

  /** Waits for the present step, and makes no more. Output can still be sent. */
  public void stop() {
    thread.close();
  }

  @Override
  public void close() {
    stop();
    followers.forEach(Follower::close);
    producers.close();
  }
}
