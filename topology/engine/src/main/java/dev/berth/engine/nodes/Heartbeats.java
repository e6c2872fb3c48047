package dev.berth.engine.nodes;

import dev.berth.avro.Heartbeat;
import dev.berth.avro.NodeState;
import dev.berth.avro.Outcome;
import dev.berth.avro.TaskReport;
import dev.berth.engine.jobs.Tasks;
import dev.berth.engine.journal.Journal;
import dev.berth.engine.model.Attempt;
import dev.berth.engine.model.Node;
import dev.berth.engine.model.Orphan;
import dev.berth.engine.model.Pool;
import dev.berth.engine.model.Time;
import dev.berth.schemas.spec.Durations;
import dev.berth.schemas.spec.NodeCheck;
import dev.berth.schemas.spec.Refusal;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Takes in agents' heartbeats. One that changes nothing writes nothing. */
public final class Heartbeats {
  private final Pool pool;
  private final Journal journal;
  private final Tasks tasks;
  private final Nodes nodes;
  private final Leases leases;

  public Heartbeats(Pool pool, Journal journal, Tasks tasks, Nodes nodes, Leases leases) {
    this.pool = pool;
    this.journal = journal;
    this.tasks = tasks;
    this.nodes = nodes;
    this.leases = leases;
  }

  public void receive(Heartbeat heartbeat) {
    NodeCheck.check(heartbeat);
    Node node = register(heartbeat);
    leases.renew(node);
    boolean draining = node.state() == NodeState.DRAINING;
    for (TaskReport report : heartbeat.getReports()) {
      report(node, report, heartbeat.getSequence());
    }
    if (heartbeat.getComplete()) {
      endMissing(node, heartbeat);
    }
    if (draining && node.state() == NodeState.DRAINED) {
      journal.node(node, "drained");
    }
  }

  private Node register(Heartbeat heartbeat) {
    Node node = pool.cluster.nodes.get(heartbeat.getNode());
    if (node == null) {
      return describe(new Node(heartbeat), heartbeat, "joined");
    }
    if (!node.info.getIncarnation().equals(heartbeat.getIncarnation())) {
      if (!node.lost || !node.attempts.isEmpty()) {
        throw Refusal.conflict(
            "another agent holds the name %s, so incarnation %s is refused until that one has been silent for %s"
                .formatted(
                    node.name,
                    heartbeat.getIncarnation(),
                    Durations.format(pool.spec.getNodeTimeoutMs())));
      }
      nodes.dropOrphans(node);
      return describe(node, heartbeat, "returned as a new incarnation");
    }
    boolean newer = heartbeat.getSequence() >= node.info.getSequence();
    if (node.lost) {
      // From now on only a report of its exit frees such an attempt's instance.
      node.attempts.values().forEach(attempt -> nodes.markStuck(attempt, Time.NEVER));
      return describe(node, newer ? heartbeat : node.info, "returned");
    }
    return newer && differs(node.info, heartbeat) ? describe(node, heartbeat, "changed") : node;
  }

  private static boolean differs(Heartbeat known, Heartbeat heartbeat) {
    return !known.getCapacity().equals(heartbeat.getCapacity())
        || !known.getLabels().equals(heartbeat.getLabels())
        || !known.getAddress().equals(heartbeat.getAddress())
        || !known.getVersion().equals(heartbeat.getVersion())
        || !known.getGangPorts().equals(heartbeat.getGangPorts());
  }

  private Node describe(Node node, Heartbeat heartbeat, String message) {
    nodes.alter(
        node,
        () -> {
          node.lost = false;
          node.info =
              new Heartbeat(
                  node.name,
                  heartbeat.getIncarnation(),
                  heartbeat.getSequence(),
                  heartbeat.getAddress(),
                  heartbeat.getVersion(),
                  heartbeat.getCapacity(),
                  heartbeat.getLabels(),
                  heartbeat.getGangPorts(),
                  List.of(),
                  false,
                  "",
                  0L);
        });
    journal.node(node, message);
    return node;
  }

  /** A report about anything but a live attempt of this node is a repeat, and changes nothing. */
  private void report(Node node, TaskReport report, long sequence) {
    Attempt attempt = node.attempts.get(report.getAttemptId());
    if (report.getOutcome() == null) {
      if (attempt != null) {
        tasks.running(attempt, report, sequence);
      }
    } else if (attempt != null) {
      tasks.end(attempt, report.getOutcome(), report.getExitCode(), report.getMessage());
      journal.acknowledge(node, attempt.id);
    } else {
      Orphan orphan = node.orphans.get(report.getAttemptId());
      if (orphan != null) {
        nodes.dropOrphan(orphan);
      }
    }
  }

  /** An attempt that was reported before, and is missing from a later full list, has vanished. */
  private void endMissing(Node node, Heartbeat heartbeat) {
    Set<Long> listed = new HashSet<>();
    heartbeat.getReports().forEach(report -> listed.add(report.getAttemptId()));
    for (Attempt attempt : List.copyOf(node.attempts.values())) {
      if (attempt.startedMs != Time.NONE
          && attempt.reportedAt < heartbeat.getSequence()
          && !listed.contains(attempt.id)) {
        tasks.end(attempt, Outcome.LOST, null, "is no longer known to its agent");
        journal.acknowledge(node, attempt.id);
      }
    }
  }
}
