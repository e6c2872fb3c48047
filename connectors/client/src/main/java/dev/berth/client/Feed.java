package dev.berth.client;

import dev.berth.kafka.Entry;
import dev.berth.kafka.Listener;
import dev.berth.kafka.Reading;
import dev.berth.kafka.Transport;
import dev.berth.schemas.SetupException;
import dev.berth.schemas.UnreachableException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import org.apache.avro.specific.SpecificRecord;
import org.jspecify.annotations.Nullable;

/**
 * Gives watches the records of their keys, and keeps nothing of any other key. One follower reads
 * what is new, and a look back finds what came before a watch began. So records may come twice and
 * out of order. Watches are called one at a time.
 */
final class Feed<T extends SpecificRecord> implements Listener<T> {
  private static final Duration RETRY = Duration.ofMillis(500);
  private static final Duration LONGEST_REST = Duration.ofSeconds(1);

  interface Watch<T> {
    List<String> keys();

    void take(Entry<T> entry);

    /** It has had all that was committed from that time on when it asked to look back. */
    void lookedBack(long sinceMs);

    /** The topic is read anew, and its offsets may mean something else. */
    default void restart() {}

    void fail(BerthException failure);
  }

  private final Transport transport;
  private final Reading<T> reading;
  private final Executor threads;
  private final AtomicBoolean started = new AtomicBoolean();
  private final Map<String, Set<Watch<T>>> watches = new ConcurrentHashMap<>();
  private volatile Transport.@Nullable Following follower;
  private volatile boolean closed;

  // Guarded by this.
  private Map<Watch<T>, Long> due = new HashMap<>();
  private @Nullable BerthException lastingFailure;
  private boolean caughtUp;
  private boolean looking;
  private int restarts;

  Feed(Transport transport, Reading<T> reading, Executor threads) {
    this.transport = transport;
    this.reading = reading;
    this.threads = threads;
  }

  void add(Watch<T> watch, long sinceMs) {
    if (!closed && started.compareAndSet(false, true)) {
      follower = transport.follow(reading.fromEnd().keys(watches::containsKey), this);
      if (closed) {
        close();
      }
    }
    synchronized (this) {
      if (lastingFailure != null) {
        watch.fail(lastingFailure);
        return;
      }
      watch
          .keys()
          .forEach(key -> watches.computeIfAbsent(key, unused -> new HashSet<>()).add(watch));
      lookBack(watch, sinceMs);
    }
  }

  synchronized void remove(Watch<T> watch) {
    due.remove(watch);
    for (String key : watch.keys()) {
      watches.computeIfPresent(key, (same, all) -> all.remove(watch) && all.isEmpty() ? null : all);
    }
  }

  synchronized void lookBack(Watch<T> watch, long sinceMs) {
    if (watches.getOrDefault(watch.keys().get(0), Set.of()).contains(watch)) {
      due.merge(watch, sinceMs, Math::min);
      look();
    }
  }

  /** Only once the follower has begun, so that no record can fall between the two. */
  private void look() {
    if (caughtUp && !looking && !due.isEmpty()) {
      looking = true;
      threads.execute(this::lookForAllDue);
    }
  }

  private void lookForAllDue() {
    Map<Watch<T>, Long> batch;
    int restartsBefore;
    synchronized (this) {
      batch = due;
      due = new HashMap<>();
      restartsBefore = restarts;
    }
    long startNs = System.nanoTime();
    try {
      read(batch, restartsBefore);
      // Watches gather meanwhile, and many are over before their look begins.
      LockSupport.parkNanos(Math.min(System.nanoTime() - startNs, LONGEST_REST.toNanos()));
    } catch (UnreachableException e) {
      batch.forEach(this::lookBack);
      LockSupport.parkNanos(RETRY.toNanos());
    } catch (RuntimeException e) {
      synchronized (this) {
        batch.keySet().forEach(watch -> watch.fail(new BerthException(e.getMessage(), e)));
      }
    }
    synchronized (this) {
      looking = false;
      look();
    }
  }

  private void read(Map<Watch<T>, Long> batch, int restartsBefore) {
    if (batch.isEmpty()) {
      return;
    }
    Map<String, List<Watch<T>>> byKey = new HashMap<>();
    batch
        .keySet()
        .forEach(
            watch ->
                watch
                    .keys()
                    .forEach(
                        key -> byKey.computeIfAbsent(key, unused -> new ArrayList<>()).add(watch)));
    long sinceMs = Collections.min(batch.values());
    transport.read(
        reading.keys(byKey::containsKey),
        sinceMs,
        entry ->
            unlessRestarted(
                restartsBefore,
                () ->
                    byKey
                        .getOrDefault(entry.key(), List.of())
                        .forEach(watch -> watch.take(entry))));
    unlessRestarted(
        restartsBefore, () -> batch.keySet().forEach(watch -> watch.lookedBack(sinceMs)));
  }

  private synchronized void unlessRestarted(int restartsBefore, Runnable telling) {
    if (restarts == restartsBefore) {
      telling.run();
    }
  }

  @Override
  public synchronized void onEntry(Entry<T> entry) {
    List.copyOf(watches.getOrDefault(entry.key(), Set.of())).forEach(watch -> watch.take(entry));
  }

  @Override
  public synchronized void onRecovered() {
    if (!closed) {
      lastingFailure = null;
    }
  }

  @Override
  public synchronized void onCaughtUp() {
    caughtUp = true;
    look();
  }

  @Override
  public synchronized void onRestart() {
    caughtUp = false;
    restarts++;
    for (Watch<T> watch : all()) {
      watch.restart();
      lookBack(watch, 0);
    }
  }

  /** An outage passes, but a denied or missing topic would leave callers waiting for ever. */
  @Override
  public void onTrouble(SetupException trouble) {
    Listener.super.onTrouble(trouble);
    if (trouble instanceof UnreachableException) {
      onRecovered();
    } else {
      failAll(new BerthException(trouble.getMessage(), trouble));
    }
  }

  private synchronized void failAll(BerthException failure) {
    lastingFailure = failure;
    all().forEach(watch -> watch.fail(failure));
  }

  private List<Watch<T>> all() {
    return watches.values().stream().flatMap(Set::stream).distinct().toList();
  }

  void close() {
    closed = true;
    Transport.Following open = follower;
    if (open != null) {
      open.close();
    }
    failAll(new BerthException("the client was closed before the job ended", null));
  }
}
