package dev.berth.kafka;

import dev.berth.schemas.SetupException;
import dev.berth.schemas.UnreachableException;
import dev.berth.schemas.host.Daemons;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.apache.avro.specific.SpecificRecord;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs a {@link TopicReader} on a thread of its own until closed. It outlasts any outage of Kafka
 * or the registry, also one at its start, and a listener that throws loses only that one record.
 */
public final class Follower implements Transport.Following {
  private static final Logger LOG = LoggerFactory.getLogger(Follower.class);
  private static final Duration POLL_TIMEOUT = Duration.ofMillis(200);
  private static final long RETRY_MS = 500;
  private static final long CLOSE_TIMEOUT_MS = 5000;

  private final String topic;
  private final TopicReader<?> reader;
  private final Listener<?> listener;
  private final Thread thread;
  private final CountDownLatch closed = new CountDownLatch(1);
  private boolean caughtUp;
  private @Nullable SetupException trouble;

  private Follower(String topic, TopicReader<?> reader, Listener<?> listener) {
    this.topic = topic;
    this.reader = reader;
    this.listener = listener;
    this.thread = Daemons.thread("follow-" + topic, this::run);
  }

  /** Returns at once, without having connected. */
  public static <T extends SpecificRecord> Follower start(
      Connection connection, Reading<T> reading, Listener<T> listener) {
    TopicReader<T> reader = new TopicReader<>(connection, reading, listener);
    Follower follower = new Follower(reading.topic().name(), reader, listener);
    follower.thread.start();
    return follower;
  }

  /** Whether the listener has had all that was committed when reading began, or began again. */
  public synchronized boolean caughtUp() {
    return caughtUp;
  }

  /** Why the topic cannot be read just now, or null if it can. */
  public synchronized @Nullable SetupException trouble() {
    return trouble;
  }

  /**
   * Waits until {@link #caughtUp}. The follower goes on trying even if this throws.
   *
   * @throws SetupException at once if the topic is missing or access is denied, or at the timeout
   */
  @Override
  public synchronized void awaitCaughtUp(Duration timeout) {
    long deadlineNs = System.nanoTime() + timeout.toNanos();
    while (!caughtUp) {
      long leftNs = deadlineNs - System.nanoTime();
      if (trouble != null && (leftNs <= 0 || !(trouble instanceof UnreachableException))) {
        throw trouble;
      }
      if (leftNs <= 0) {
        throw new UnreachableException(
            "could not read %s to its end in %d s".formatted(topic, timeout.toSeconds()), null);
      }
      try {
        TimeUnit.NANOSECONDS.timedWait(this, leftNs);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw new SetupException("interrupted while reading " + topic, e);
      }
    }
  }

  private void run() {
    try (reader) {
      long pauseMs = 0;
      while (!closed.await(pauseMs, TimeUnit.MILLISECONDS)) {
        pauseMs = poll() ? 0 : RETRY_MS;
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private boolean poll() {
    try {
      reader.poll(POLL_TIMEOUT);
      report(reader.trouble());
      return true;
    } catch (SetupException e) {
      report(e);
    } catch (RuntimeException e) {
      LOG.error("a listener to {} failed", topic, e);
    }
    return false;
  }

  private void report(@Nullable SetupException now) {
    if (closed.getCount() == 0) {
      return;
    }
    SetupException before = publish(now);
    if (now == null) {
      if (before != null) {
        listener.onRecovered();
      }
    } else if (before == null || before.getClass() != now.getClass()) {
      listener.onTrouble(now);
    }
  }

  /** Returns the trouble that there was before. */
  private synchronized @Nullable SetupException publish(@Nullable SetupException now) {
    SetupException before = trouble;
    trouble = now;
    caughtUp = reader.caughtUp();
    notifyAll();
    return before;
  }

  /** Waits for the listener's current call to return, unless it is the listener that closes. */
  @Override
  public void close() {
    closed.countDown();
    reader.wakeUp();
    if (!Thread.currentThread().equals(thread)) {
      try {
        thread.join(CLOSE_TIMEOUT_MS);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
      }
    }
  }
}
