package dev.berth.gateway.fair;

import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Lets each caller do only a few costly things at once. The rest of its requests wait behind those,
 * and behind nobody else's.
 */
public final class Turns {
  /** A request has a thread to itself, so code far from it can still tell whom it works for. */
  private static final ThreadLocal<String> CALLER = ThreadLocal.withInitial(() -> "");

  private final int atOnce;
  private final Map<String, Semaphore> lanes = new ConcurrentHashMap<>();

  public Turns(int atOnce) {
    this.atOnce = atOnce;
  }

  /** Until this thread's next request, its turns count as this caller's. */
  public static void workFor(String caller) {
    CALLER.set(caller);
  }

  /** What ends the turn, or null if none came in time. */
  public @Nullable Runnable await(Duration patience) throws InterruptedException {
    Semaphore lane = lanes.computeIfAbsent(CALLER.get(), caller -> new Semaphore(atOnce, true));
    return lane.tryAcquire(patience.toMillis(), TimeUnit.MILLISECONDS) ? lane::release : null;
  }
}
