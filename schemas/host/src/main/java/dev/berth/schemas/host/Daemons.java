package dev.berth.schemas.host;

import java.util.concurrent.ThreadFactory;

/** Background threads that never keep the process alive. */
public final class Daemons {
  private Daemons() {}

  public static ThreadFactory named(String name) {
    return work -> thread(name, work);
  }

  /** It is not started yet. */
  public static Thread thread(String name, Runnable work) {
    Thread thread = new Thread(work, name);
    thread.setDaemon(true);
    return thread;
  }
}
