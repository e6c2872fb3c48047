package dev.berth.engine.nodes;

import dev.berth.avro.Heartbeat;
import dev.berth.avro.NodeState;
import dev.berth.avro.TaskReport;
import dev.berth.engine.events.Journal;
import dev.berth.engine.state.Node;
import dev.berth.engine.state.NodeWriter;
import dev.berth.engine.state.Pool;
import dev.berth.engine.state.Time;
import dev.berth.engine.state.Writers;
import dev.berth.schemas.spec.Durations;
import dev.berth.schemas.spec.NodeCheck;
import dev.berth.schemas.spec.Refusal;
import java.util.List;
import java.util.Objects;

/** Takes in agents' heartbeats. One that changes nothing writes nothing. */
public final class Heartbeats {
  private final Writers write;
  private final Pool pool;
  private final Journal journal;
  private final Reports reports;
  private final Nodes nodes;
  private final Leases leases;

  public Heartbeats(Writers write, Journal journal, Reports reports, Nodes nodes, Leases leases) {
    this.write = write;
    this.pool = write.state();
    this.journal = journal;
    this.reports = reports;
    this.nodes = nodes;
    this.leases = leases;
  }

  public void receive(Heartbeat heartbeat, long timeMs) {
    NodeCheck.check(heartbeat);
    if (heartbeat.getLeft()) {
      leave(heartbeat);
      return;
    }
    Node known = pool.cluster.node(heartbeat.getNode());
    if (known != null && takeHeirsResults(known, heartbeat)) {
      return;
    }
    Node node = known == null ? describe(heartbeat, "joined") : register(known, heartbeat);
    leases.renew(node);
    boolean draining = node.state() == NodeState.DRAINING;
    reports.receive(node, heartbeat, timeMs);
    if (heartbeat.getUsage() != null) {
      journal.usage(node, heartbeat.getUsage());
    }
    if (draining && node.state() == NodeState.DRAINED) {
      journal.node(node, "drained");
    }
  }

  private void leave(Heartbeat last) {
    Node node = pool.cluster.node(last.getNode());
    if (node != null && node.info().getIncarnation().equals(last.getIncarnation())) {
      reports.endAll(node, last, "left");
      nodes.remove(node, "left");
    }
  }

  /** Large results keep an heir's heartbeats from being complete until they are acknowledged. */
  private boolean takeHeirsResults(Node node, Heartbeat heartbeat) {
    if (heartbeat.getComplete()
        || !isHeir(node, heartbeat)
        || leases.silenceMs(node) < patienceMs(true)) {
      return false;
    }
    List<TaskReport> withResults =
        heartbeat.getReports().stream().filter(report -> report.getResult() != null).toList();
    return reports.takeEnds(node, withResults);
  }

  private long patienceMs(boolean heir) {
    return pool.spec().getNodeTimeoutMs() / (heir ? 3 : 1);
  }

  private Node register(Node node, Heartbeat heartbeat) {
    if (!node.info().getIncarnation().equals(heartbeat.getIncarnation())) {
      boolean heir = isHeir(node, heartbeat);
      long patienceMs = patienceMs(heir);
      boolean vacant = node.lost() && node.attempts().isEmpty();
      // Only a complete heartbeat has all the ends that an heir knows of.
      if (!vacant && !(heir && heartbeat.getComplete() && leases.silenceMs(node) >= patienceMs)) {
        throw Refusal.conflict(
            "another agent holds the name %s, so incarnation %s is refused until that one has been silent for %s"
                .formatted(node.name, heartbeat.getIncarnation(), Durations.format(patienceMs)));
      }
      reports.endAll(node, heartbeat, "was restarted or copied");
      nodes.dropOrphans(node);
      return describe(heartbeat, "returned as a new incarnation");
    }
    boolean newer = heartbeat.getSequence() >= node.info().getSequence();
    if (node.lost()) {
      // From now on only a report of its exit frees such an attempt's instance.
      node.attempts().forEach(attempt -> write.attempts.markStuck(attempt, Time.NEVER));
      return describe(newer ? heartbeat : node.info(), "returned");
    }
    return newer && differs(node.info(), heartbeat)
        ? describe(heartbeat, change(node.info(), heartbeat))
        : node;
  }

  private static String change(Heartbeat known, Heartbeat heartbeat) {
    String unfit = NodeWriter.unfit(heartbeat);
    if (Objects.equals(known.getUnfit(), unfit)) {
      return "changed";
    }
    return unfit == null ? "can launch tasks again" : "can launch nothing: " + unfit;
  }

  /** Its predecessor may only be cut off, so what must never run twice rules the short wait out. */
  private static boolean isHeir(Node node, Heartbeat heartbeat) {
    return heartbeat.getSucceeds().equals(node.info().getIncarnation())
        && node.attempts().stream().allMatch(attempt -> attempt.disconnectAfterMs == null);
  }

  private static boolean differs(Heartbeat known, Heartbeat heartbeat) {
    return !known.getCapacity().equals(heartbeat.getCapacity())
        || !known.getLabels().equals(heartbeat.getLabels())
        || !known.getAbilities().equals(heartbeat.getAbilities())
        || known.getEphemeral() != heartbeat.getEphemeral()
        || !known.getAddress().equals(heartbeat.getAddress())
        || !known.getVersion().equals(heartbeat.getVersion())
        || !Objects.equals(known.getTaskDirectory(), heartbeat.getTaskDirectory())
        || !Objects.equals(known.getUnfit(), NodeWriter.unfit(heartbeat))
        || !known.getGangPorts().equals(heartbeat.getGangPorts());
  }

  private Node describe(Heartbeat heartbeat, String message) {
    Node node = write.nodes.describe(heartbeat);
    journal.node(node, message);
    return node;
  }
}
