package dev.berth.streams;

import dev.berth.avro.Command;
import dev.berth.avro.Tick;
import dev.berth.engine.Engine;
import dev.berth.engine.state.Origin;
import dev.berth.schemas.spec.Refusal;
import java.time.InstantSource;
import java.util.Collection;

/**
 * One pool's engine, and when it gets to schedule, publish and save.
 *
 * <p>Commands are applied as they come, and the rest happens once in each commit. Nothing can be
 * seen before the commit anyway, so this adds no delay, and a job that is submitted and placed in
 * one commit is stored once.
 *
 * <p>A pool that was rebuilt from the stores decides nothing until a tick of its own has come back.
 * By then it has read every heartbeat written while it had no scheduler, so it neither places on a
 * node that has gone nor times out a task that has ended.
 */
final class HostedPool {

  static final long LONGEST_STATUS_REST_MS = 100;
  private static final long STATUS_RECORDS_PER_REST_MS = 4;

  /**
   * A flood of changes earns a rest this many times as long, in which most short jobs come and go.
   */
  private static final long FLOOD_FACTOR = 10;

  private static final long FLOOD_RECORDS = 2_000;
  private static final long STATUS_REST_PER_WORK = 20;

  /** While commands wait to be read they go first, for up to so many of the longest rests. */
  private static final long BACKLOG_FACTOR = 30;

  private final String name;
  private final Sinks sinks;
  private final Meters meters;
  private final InstantSource clock;
  private final long longestRestMs;
  private final PoolOutputs outputs;
  private final Engine engine;
  private final Ticker ticker = new Ticker();
  private boolean caughtUp;
  private boolean unsaved;
  private boolean passDue;
  private boolean statusDue;
  private boolean repeating;
  private long nextStatusMs;
  private long statusDueSinceMs;

  /** A gateway answers its caller only once the status shows the command. */
  private boolean callerWaits;

  /** Records since the last rest. */
  private long published;

  private long nextTickMs = Long.MAX_VALUE;

  HostedPool(
      String name,
      boolean rebuilt,
      PartitionStores stores,
      Sinks sinks,
      SchedulerContext installation) {
    this.name = name;
    this.sinks = sinks;
    this.meters = installation.meters();
    this.clock = installation.clock();
    this.longestRestMs = installation.longestStatusRestMs();
    this.outputs = new PoolOutputs(name, sinks);
    this.engine =
        installation.engines().open(name, stores.stateOf(name), stores.requestsOf(name), outputs);
    this.caughtUp = !rebuilt;
  }

  boolean exists() {
    return engine.exists();
  }

  void ticked(Tick tick, long appendedMs, long nowMs) {
    caughtUp |= ticker.received(tick.getSentMs(), appendedMs, nowMs);
  }

  void apply(Command command, Origin origin, long timeMs) {
    engine.apply(command, origin, timeMs);
    callerWaits |= origin.equals(Origin.GATEWAY);
    changed();
  }

  void reject(Command command, Origin origin, Refusal refusal, long timeMs) {
    engine.reject(command, origin, refusal, timeMs);
    changed();
  }

  void vouchFor(Collection<String> nodes, long timeMs) {
    engine.vouchFor(nodes, timeMs);
    changed();
  }

  void repeatPlacements() {
    engine.repeatPlacements();
    repeating = true;
  }

  boolean isRepeating() {
    return repeating;
  }

  /** Schedules until there is no more to do, or for one step past the deadline. */
  void pass(long deadlineNs) {
    if (!passDue || !caughtUp) {
      return;
    }
    long startNs = System.nanoTime();
    do {
      passDue = engine.pass();
    } while (passDue && System.nanoTime() - deadlineNs < 0);
    unsaved = true;
    statusDueSinceMs = statusDue ? statusDueSinceMs : clock.millis();
    statusDue = true;
    meters.passes.increment();
    meters.passNs.add(System.nanoTime() - startNs);
  }

  /**
   * Publishes, and then rests for as long as that was dear. So a busy pool's changes are merged,
   * and a quiet pool's caller, whose answer waits for the status, does not wait for more than a
   * commit.
   */
  void publish(long deadlineNs, boolean backlog) {
    long startMs = clock.millis();
    // Our clock may have been set back since the last time.
    nextStatusMs = Math.min(nextStatusMs, startMs + FLOOD_FACTOR * longestRestMs);
    boolean yields =
        backlog
            && !callerWaits
            && Math.abs(startMs - statusDueSinceMs) < BACKLOG_FACTOR * longestRestMs;
    boolean rests = (startMs < nextStatusMs || yields) && !engine.statusIsUrgent();
    if (!statusDue || !caughtUp || rests) {
      return;
    }
    long writesBefore = sinks.writes();
    boolean pressing;
    do {
      long writes = sinks.writes();
      statusDue = engine.publishStatus();
      // A call that wrote nothing was going over a backlog's reasons, which can wait.
      pressing = statusDue && sinks.writes() > writes;
    } while (pressing && System.nanoTime() - deadlineNs < 0);
    unsaved = true;
    published += sinks.writes() - writesBefore;
    if (!pressing) {
      repeating = false;
      callerWaits = false;
      statusDueSinceMs = startMs;
      long restMs =
          Math.max(
              (sinks.writes() - writesBefore) / STATUS_RECORDS_PER_REST_MS,
              (clock.millis() - startMs) * STATUS_REST_PER_WORK);
      restMs = statusDue ? longestRestMs : Math.min(restMs, longestRestMs);
      nextStatusMs = startMs + (published >= FLOOD_RECORDS ? FLOOD_FACTOR * longestRestMs : restMs);
      published = 0;
    }
  }

  void save() {
    if (unsaved) {
      engine.save();
      outputs.flush();
      unsaved = false;
    }
  }

  /** Sends a tick if one is due. */
  void tick(long nowMs) {
    long wakeMs = caughtUp ? engine.nextWakeMs() : 0;
    if (nowMs >= ticker.dueMs(wakeMs)) {
      sinks.tick(name, nowMs, engine.sequence());
      ticker.sent(nowMs);
    }
    nextTickMs = ticker.dueMs(wakeMs);
  }

  long awaitedSinceMs() {
    return ticker.awaitedSinceMs();
  }

  /** When to send the next tick, or to go on with work that is left over. */
  long nextWorkMs() {
    if (!caughtUp || !(passDue || statusDue)) {
      return nextTickMs;
    }
    return passDue ? 0 : Math.min(nextStatusMs, nextTickMs);
  }

  private void changed() {
    unsaved = true;
    passDue = true;
  }
}
