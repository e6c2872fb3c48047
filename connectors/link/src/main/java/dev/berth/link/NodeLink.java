package dev.berth.link;

import dev.berth.avro.Command;
import dev.berth.avro.Heartbeat;
import dev.berth.avro.Rejection;
import dev.berth.avro.RejectionCode;
import dev.berth.kafka.Futures;
import dev.berth.kafka.Listener;
import dev.berth.kafka.Reading;
import dev.berth.kafka.Transport;
import dev.berth.schemas.host.Daemons;
import dev.berth.schemas.wire.Keys;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.apache.avro.specific.SpecificRecord;
import org.jspecify.annotations.Nullable;

/**
 * Joins a pool as a node: hands placements to a {@link NodeWork}, and sends its reports in
 * heartbeats. Other threads reach that work's state through {@link #execute}.
 */
public final class NodeLink implements Executor, AutoCloseable {
  private static final Duration CATCH_UP_TIMEOUT = Duration.ofMinutes(2);

  private final Transport transport;
  private final String pool;
  private final Heartbeat self;
  private final long heartbeatMs;
  private final NodeLease lease;
  private final LinkThread thread;
  private final NodeRefusals refusals;
  private final ExecutorService sending =
      Executors.newSingleThreadExecutor(Daemons.named("berth-heartbeats"));
  private final List<Transport.Following> followers = new CopyOnWriteArrayList<>();
  private final CompletableFuture<Long> firstSent = new CompletableFuture<>();
  private CompletableFuture<Void> delivery = new CompletableFuture<>();

  /**
   * Takes the transport over.
   *
   * @param self what every heartbeat says; its sequence is the one before the first
   * @param heartbeatMs the longest time between heartbeats
   */
  public NodeLink(
      Transport transport, String pool, Heartbeat self, long heartbeatMs, NodeLease lease) {
    this.transport = transport;
    this.pool = pool;
    this.self = self;
    this.heartbeatMs = heartbeatMs;
    this.lease = lease;
    this.thread = new LinkThread(lease::nowMs);
    this.refusals = new NodeRefusals(pool, self, heartbeatMs);
  }

  /** Returns once the node's placements have been read to their end. */
  public void start(NodeWork work) {
    // Before the first heartbeat, so that its refusal is not missed.
    follow(
        Reading.of(transport.topics().rejections())
            .partitionOfPool(pool)
            .keys(Keys.rejection(pool, null)::equals)
            .fromEnd(),
        entry -> hear(entry.value(), work));
    HeartbeatSender heartbeats =
        new HeartbeatSender(self, heartbeatMs, work, lease, this::send, thread);
    PlacementFeed feed = new PlacementFeed(pool, self, thread, work, refusals);
    if (self.getEphemeral()) {
      // Nothing can have been placed on it before its first heartbeat.
      follow(feed.reading(transport.topics()).fromEnd(), feed);
    }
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
    if (!self.getEphemeral()) {
      follow(feed.reading(transport.topics()), feed);
    }
  }

  /** Never blocks. Gives the broker's time of the record. */
  private CompletableFuture<Long> send(Heartbeat heartbeat) {
    Command command = Command.newBuilder().setPool(pool).setHeartbeat(heartbeat).build();
    return CompletableFuture.completedFuture(command)
        .thenComposeAsync(transport::send, sending)
        .whenComplete(
            (timeMs, failure) -> {
              if (failure == null) {
                firstSent.complete(timeMs);
              } else {
                firstSent.completeExceptionally(failure);
              }
            });
  }

  private <T extends SpecificRecord> void follow(Reading<T> reading, Listener<T> listener) {
    Transport.Following follower = transport.follow(reading, listener);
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

  /**
   * Waits until the broker has a heartbeat, or throws the {@link SetupException} that the first
   * met.
   */
  public void awaitFirstHeartbeat() {
    Futures.join(firstSent);
  }

  /** Waits for something that its work does, unless the link ends first. */
  public void awaitAtMost(CompletableFuture<Void> event, long timeoutMs) {
    CompletableFuture.anyOf(event, ended())
        .exceptionally(failure -> null)
        .completeOnTimeout(null, timeoutMs, TimeUnit.MILLISECONDS)
        .join();
  }

  /** Completes when the link is closed, and fails if the work threw. */
  public CompletableFuture<Void> ended() {
    return thread.ended();
  }

  /** Waits for the present step, and makes no more. */
  public void stop() {
    thread.close();
  }

  @Override
  public void close() {
    stop();
    followers.forEach(Transport.Following::close);
    sending.shutdownNow();
    transport.close();
  }
}
