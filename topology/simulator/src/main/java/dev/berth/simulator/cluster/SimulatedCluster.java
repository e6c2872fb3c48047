package dev.berth.simulator.cluster;

import dev.berth.avro.Command;
import dev.berth.avro.Rejection;
import dev.berth.engine.Engine;
import dev.berth.engine.work.Bounds;
import dev.berth.schemas.spec.Refusal;
import dev.berth.schemas.spec.Text;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One pool in simulated time: the real engine, and agents around it. The clock jumps from one
 * instant at which something is due to the next. At each, agents report first, then comes a tick if
 * the engine asked for one, then its passes, and so on until nobody has anything left to say.
 */
public final class SimulatedCluster {
  /** A million instances that exit at once on one CPU take three rounds each. */
  private static final int MAX_ROUNDS = 10_000_000;

  private static final int MAX_TICKS = 1_000;

  private final String pool;
  private final Bounds bounds;
  private final SimulatedHost host;
  private final Map<String, SimulatedAgent> agents = new LinkedHashMap<>();
  private final List<Observer> observers = new ArrayList<>();
  private long nowMs;

  public SimulatedCluster(String pool, long startMs) {
    this(pool, startMs, Bounds.STANDARD);
  }

  public SimulatedCluster(String pool, long startMs, Bounds bounds) {
    this.bounds = bounds;
    this.pool = pool;
    this.nowMs = startMs;
    this.host = new SimulatedHost(pool, bounds, new Router());
  }

  public void observe(Observer observer) {
    observers.add(observer);
  }

  public String pool() {
    return pool;
  }

  public Bounds bounds() {
    return bounds;
  }

  public long nowMs() {
    return nowMs;
  }

  /** For its read-only views. */
  public Engine engine() {
    return host.engine();
  }

  public Collection<SimulatedAgent> agents() {
    return agents.values();
  }

  public SimulatedAgent agent(String name) {
    SimulatedAgent agent = agents.get(name);
    if (agent == null) {
      throw Refusal.invalid(
          "no node %s has joined; the nodes are %s"
              .formatted(Text.quote(name), Text.clip(agents.keySet().toString(), 200)));
    }
    return agent;
  }

  /** A known name is the same agent, connected and with a new capacity. */
  public void join(NodeSpec node) {
    agents.computeIfAbsent(node.name(), name -> new SimulatedAgent(pool, node)).rejoin(node);
  }

  public void send(Command command) {
    host.apply(command, nowMs);
  }

  /** Every agent in touch heartbeats right after, so the fresh leases all date from now. */
  public void restartScheduler() {
    host.restart();
    engine().repeatPlacements();
    agents.values().forEach(SimulatedAgent::announce);
    tick();
  }

  private void tick() {
    send(Messages.tick(pool, engine().sequence()));
  }

  /** Lets time pass, up to and including the last instant. */
  public void waitFor(long durationMs) {
    long untilMs = nowMs + durationMs;
    for (long dueMs = nextDueMs(); dueMs <= untilMs; dueMs = nextDueMs()) {
      nowMs = Math.max(nowMs, dueMs);
      settle();
    }
    nowMs = untilMs;
  }

  /** Lets time pass on the nodes alone. */
  public void outage(long durationMs) {
    long untilMs = nowMs + durationMs;
    for (SimulatedAgent agent : agents.values()) {
      agent.setKafkaDown(true);
      long timeMs = nowMs;
      for (long dueMs = agent.nextDueMs(timeMs);
          dueMs <= untilMs;
          dueMs = agent.nextDueMs(timeMs)) {
        timeMs = Math.max(timeMs, dueMs);
        agent.act(timeMs, this::send);
      }
      agent.setKafkaDown(false);
    }
    nowMs = untilMs;
  }

  /** Ends every fault, and lets time pass. */
  public void calm(long durationMs) {
    for (SimulatedAgent agent : agents.values()) {
      agent.reconnect();
      agent.disturb(Disturbance.LOST, nowMs, 0);
      agent.setHealth(placement -> true, true);
    }
    waitFor(durationMs);
    observers.forEach(Observer::calmed);
  }

  public void endStep() {
    settle();
    observers.forEach(Observer::stepEnded);
  }

  /** Does all that is due at this instant. */
  private void settle() {
    int rounds = 0;
    int ticks = 0;
    do {
      for (SimulatedAgent agent : agents.values()) {
        if (agent.nextDueMs(nowMs) <= nowMs) {
          agent.act(nowMs, this::send);
          ticks = 0;
        }
      }
      if (engine().nextWakeMs() <= nowMs) {
        tick();
        ticks++;
      }
      host.passUntilDone();
      if (++rounds == MAX_ROUNDS || ticks == MAX_TICKS) {
        throw new SimulationFault("progress", "time cannot move on: something is always due");
      }
    } while (nextDueMs() <= nowMs);
    host.publishAndSave();
    observers.forEach(observer -> observer.settled(nowMs));
  }

  /** Whether this answers a heartbeat, and so concerns an agent and no user. */
  public static boolean refusesHeartbeat(@Nullable Command command, Rejection rejection) {
    return command != null && command.getHeartbeat() != null && rejection.getNode() != null;
  }

  private long nextDueMs() {
    long dueMs = engine().nextWakeMs();
    for (SimulatedAgent agent : agents.values()) {
      dueMs = Math.min(dueMs, agent.nextDueMs(nowMs));
    }
    return dueMs;
  }

  private final class Router implements Observer {
    @Override
    public void decided(@Nullable Command command, long timeMs, Decisions decisions) {
      for (Observer observer : observers) {
        observer.decided(command, timeMs, decisions);
      }
      for (Decisions.Order order : decisions.orders()) {
        agent(order.node()).receive(order);
      }
      for (Rejection rejection : decisions.rejections()) {
        if (refusesHeartbeat(command, rejection)) {
          agent(rejection.getNode()).refused();
        }
      }
    }

    @Override
    public void passesEnded(long timeMs) {
      observers.forEach(observer -> observer.passesEnded(timeMs));
    }

    @Override
    public void restarted() {
      observers.forEach(Observer::restarted);
    }
  }
}
