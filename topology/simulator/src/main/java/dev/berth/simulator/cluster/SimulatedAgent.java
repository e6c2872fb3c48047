package dev.berth.simulator.cluster;

import dev.berth.avro.Command;
import dev.berth.avro.NodeStatus;
import dev.berth.avro.Outcome;
import dev.berth.avro.Placement;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Predicate;

/**
 * A node's agent, speaking the real agent's protocol. While it is cut off, its placements pile up
 * compacted, as on the topic, and its reports wait for its return. Whatever is done to it takes
 * effect when the cluster next settles.
 */
public final class SimulatedAgent {
  private static final long HEARTBEAT_MS = 5_000;
  private static final long COMPLETE_EVERY_MS = 60_000;

  /** Complete heartbeats are dear, so they come as often as a real agent's only where it counts. */
  private static final long REAL_COMPLETE_EVERY_MS = 10_000;

  private final String pool;
  private final Link link = new Link();
  private final Map<Long, Decisions.Order> unread = new LinkedHashMap<>();
  private Processes processes = new Processes();
  private NodeSpec node;
  private int generation = 1;
  private String incarnation = "i1";
  private String succeeds = "";
  private long sequence;
  private boolean silenced;
  private boolean deaf;
  private boolean spoilt;
  private boolean unfit;
  private boolean kafkaDown;
  private long nextHeartbeatMs = Long.MIN_VALUE;
  private long nextCompleteMs = Long.MIN_VALUE;

  SimulatedAgent(String pool, NodeSpec node) {
    this.pool = pool;
    this.node = node;
  }

  public NodeSpec node() {
    return node;
  }

  /** The attempts whose processes exist, those still stopping included. */
  public List<Long> runningAttempts() {
    return processes.alive(task -> true).stream().map(SimulatedTask::attemptId).toList();
  }

  /** Whether a heartbeat sent now would renew the node's lease at once. */
  public boolean holdsLease(NodeStatus status, long nowMs) {
    return isInTouch(nowMs) && status.getIncarnation().equals(incarnation);
  }

  /** Whether a placement written now would be read and answered at once. */
  public boolean answers(long nowMs) {
    return !deaf && isInTouch(nowMs);
  }

  /** The same of one for this incarnation. */
  public boolean answers(String addressee, long nowMs) {
    return addressee.equals(incarnation) && answers(nowMs);
  }

  private boolean isInTouch(long nowMs) {
    return !isCutOff() && !link.isTroubled(nowMs);
  }

  public void silence() {
    silenced = true;
  }

  /** It reads no placements, and heartbeats on. */
  public void deafen() {
    deaf = true;
    announce();
  }

  /** Every launch fails through its own fault, which its heartbeats may or may not admit. */
  public void spoil(boolean admits) {
    spoilt = true;
    unfit = admits;
    announce();
  }

  public void reconnect() {
    silenced = false;
    spoilt = false;
    unfit = false;
    deaf = false;
    announce();
  }

  public void disturb(Disturbance disturbance, long untilMs, long delayMs) {
    link.disturb(disturbance, untilMs, delayMs);
  }

  /** Its tasks vanish, and it reports them lost. */
  public void reboot(long nowMs) {
    processes.alive(task -> true).forEach(task -> processes.endAt(task, nowMs, Outcome.LOST, 0));
    announce();
  }

  /** Its tasks and its data directory vanish, which makes it a new incarnation. */
  public void wipe() {
    processes = new Processes();
    reincarnate("");
  }

  /** Its tasks vanish, and an agent on a copy of its data directory asks to take over. */
  public void copy(long nowMs) {
    reboot(nowMs);
    reincarnate(incarnation);
  }

  private void reincarnate(String predecessor) {
    succeeds = predecessor;
    generation++;
    incarnation = "i" + generation;
    sequence = 0;
    announce();
  }

  /** Makes the chosen tasks exit by themselves, unless they are already stopping. */
  public void exit(Predicate<Placement> chosen, int code, long nowMs) {
    for (SimulatedTask task : processes.alive(task -> chosen.test(task.placement))) {
      if (!task.stopping) {
        processes.endAt(task, nowMs, Outcome.EXITED, code);
      }
    }
  }

  public void setHealth(Predicate<Placement> chosen, boolean healthy) {
    for (SimulatedTask task : processes.alive(task -> chosen.test(task.placement))) {
      if (task.healthy != healthy) {
        task.healthy = healthy;
        processes.changed(task);
      }
    }
  }

  void rejoin(NodeSpec changed) {
    node = changed;
    reconnect();
  }

  void setKafkaDown(boolean down) {
    kafkaDown = down;
    announce();
  }

  /** Sends a complete heartbeat as soon as it can. */
  void announce() {
    nextHeartbeatMs = Long.MIN_VALUE;
    refused();
  }

  /** Only a complete heartbeat can register a node, so the next is one. */
  void refused() {
    nextCompleteMs = Long.MIN_VALUE;
  }

  void receive(Decisions.Order order) {
    unread.put(order.attemptId(), order);
  }

  /** When it next has something to do, which may be in the past. */
  long nextDueMs(long nowMs) {
    long dueMs = processes.nextEndMs();
    if (!isInTouch(nowMs)) {
      for (SimulatedTask task : guarded()) {
        dueMs = Math.min(dueMs, disconnectAtMs(task));
      }
    }
    if (isCutOff()) {
      return dueMs;
    }
    if ((!deaf && !unread.isEmpty()) || processes.hasNews()) {
      return nowMs;
    }
    return Math.min(dueMs, Math.min(nextHeartbeatMs, link.nextDueMs()));
  }

  void act(long nowMs, Consumer<Command> topic) {
    processes.endThoseDue(nowMs);
    if (!isCutOff()) {
      if (!deaf) {
        readPlacements(nowMs);
      }
      if (processes.hasNews() || nextHeartbeatMs <= nowMs) {
        heartbeat(nowMs);
      }
      link.deliver(nowMs, topic);
    }
    if (!isInTouch(nowMs)) {
      for (SimulatedTask task : guarded()) {
        if (disconnectAtMs(task) <= nowMs) {
          processes.stop(task, Outcome.DISCONNECTED, nowMs, node.stopDelayMs());
        }
      }
    }
  }

  private void readPlacements(long nowMs) {
    for (Decisions.Order order : unread.values()) {
      Placement placement = order.placement();
      if (placement == null || placement.getIncarnation().equals(incarnation)) {
        processes.follow(order.attemptId(), placement, nowMs, node.stopDelayMs(), spoilt);
      }
    }
    unread.clear();
  }

  private void heartbeat(long nowMs) {
    boolean complete = nextCompleteMs <= nowMs;
    if (complete) {
      nextCompleteMs = nowMs + (deaf ? REAL_COMPLETE_EVERY_MS : COMPLETE_EVERY_MS);
    }
    if (nextHeartbeatMs <= nowMs) {
      nextHeartbeatMs = nowMs + HEARTBEAT_MS;
    }
    sequence++;
    Command command =
        Messages.heartbeat(
            pool, node, incarnation, sequence, processes.takeReports(complete), complete);
    command.getHeartbeat().setSucceeds(succeeds);
    command.getHeartbeat().setUnfit(unfit ? "its disk is full" : null);
    command.getHeartbeat().setLastAttemptId(processes.lastAttemptId());
    link.send(command, nowMs);
  }

  private List<SimulatedTask> guarded() {
    return processes.alive(task -> !task.stopping && task.placement.getDisconnectAfterMs() != null);
  }

  private long disconnectAtMs(SimulatedTask task) {
    return link.deliveredMs() + task.placement.getDisconnectAfterMs();
  }

  private boolean isCutOff() {
    return silenced || kafkaDown;
  }
}
