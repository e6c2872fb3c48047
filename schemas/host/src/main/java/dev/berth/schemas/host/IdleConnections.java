package dev.berth.schemas.host;

import java.util.LinkedHashSet;
import java.util.Set;
import java.util.function.Consumer;

/**
 * A server's connections that no known caller is using. When there are too many, the one that has
 * waited longest is put out. Refusing the newest would let idle connections keep everyone out.
 */
public final class IdleConnections<T> {
  private final int capacity;
  private final Consumer<T> putOut;
  private final Set<T> waiting = new LinkedHashSet<>();

  /** {@code putOut} must not block. It is never called for one that has left. */
  public IdleConnections(int capacity, Consumer<T> putOut) {
    this.capacity = capacity;
    this.putOut = putOut;
  }

  public synchronized void enter(T guest) {
    waiting.add(guest);
    if (waiting.size() > capacity) {
      T oldest = waiting.iterator().next();
      waiting.remove(oldest);
      putOut.accept(oldest);
    }
  }

  /** False if it was not here, as when it has been put out. */
  public synchronized boolean leave(T guest) {
    return waiting.remove(guest);
  }
}
