package dev.berth.client;

import dev.berth.avro.JobOutcome;
import dev.berth.avro.Reply;
import dev.berth.kafka.Entry;
import dev.berth.schemas.wire.Keys;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Waits for the outcome of the very job, and round of it, that a reply is about. */
final class OutcomeWatch implements Feed.Watch<JobOutcome> {
  /** Another pool's open transaction hides an outcome until Kafka has aborted it, at the latest. */
  private static final long HIDDEN_MS = 30_000;

  final CompletableFuture<JobOutcome> outcome = new CompletableFuture<>();

  private final Feed<JobOutcome> feed;
  private final Reply reply;
  private final List<String> keys;
  private final OwnJobs own;
  private final Executor callbacks;

  // Guarded by the feed.
  private boolean over;
  private int looksLeft = Integer.MAX_VALUE;

  OutcomeWatch(Feed<JobOutcome> feed, Reply reply, OwnJobs own, Executor callbacks) {
    this.own = own;
    this.feed = feed;
    this.reply = reply;
    this.keys = List.of(Keys.outcome(reply.getPool(), reply.getJob()));
    this.callbacks = callbacks;
  }

  /** Ids come round again if Kafka has lost data, so the time of the submission counts too. */
  static boolean isOfJob(JobOutcome outcome, Reply reply) {
    return reply.getJobId() == outcome.getJobId()
        && (reply.getSubmittedMs() == 0 || reply.getSubmittedMs() == outcome.getSubmittedMs());
  }

  @Override
  public List<String> keys() {
    return keys;
  }

  @Override
  public void take(Entry<JobOutcome> entry) {
    JobOutcome found = entry.value();
    if (!over
        && found != null
        && isOfJob(found, reply)
        && found.getRound() == reply.getRound()
        && found.getInstance() == null) {
      over = true;
      feed.remove(this);
      own.reach(found.getSequence());
      callbacks.execute(() -> outcome.complete(found));
    }
  }

  /** The job is known to have ended, so its outcome is on the topic soon or never will be. */
  void lookLast(@Nullable Long endedMs) {
    long agoMs = endedMs == null ? 0 : Math.max(0, System.currentTimeMillis() - endedMs);
    CompletableFuture.delayedExecutor(HIDDEN_MS - agoMs, TimeUnit.MILLISECONDS)
        .execute(this::lookTwice);
  }

  private void lookTwice() {
    synchronized (feed) {
      // A look that is under way may have begun too early.
      looksLeft = 2;
      feed.lookBack(this, reply.getSubmittedMs());
    }
  }

  @Override
  public void lookedBack(long sinceMs) {
    if (--looksLeft == 1) {
      feed.lookBack(this, reply.getSubmittedMs());
    } else if (looksLeft == 0) {
      fail(
          new BerthException(
              "job %s has ended, and the outcomes topic no longer has its outcome"
                  .formatted(reply.getJob()),
              null));
    }
  }

  @Override
  public void fail(BerthException failure) {
    if (!over) {
      over = true;
      callbacks.execute(() -> outcome.completeExceptionally(failure));
    }
  }
}
