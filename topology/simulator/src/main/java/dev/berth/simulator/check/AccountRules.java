package dev.berth.simulator.check;

import dev.berth.avro.JobState;
import dev.berth.avro.JobStatus;
import dev.berth.avro.NodeState;
import dev.berth.avro.NodeStatus;
import dev.berth.avro.QueueStatus;
import dev.berth.avro.TaskStatus;
import dev.berth.schemas.spec.IdSet;
import dev.berth.schemas.view.JobView;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/** Invariant 2: the engine's figures for nodes, queues and jobs against sums from the ledger. */
final class AccountRules {
  private final Ledger ledger;

  AccountRules(Ledger ledger) {
    this.ledger = ledger;
  }

  void check(EngineViews views) {
    Set<String> names = views.nodes().stream().map(NodeStatus::getName).collect(Collectors.toSet());
    same(Rule.HISTORY, "the nodes of", "the pool", ledger.nodes.keySet(), names);
    views.nodes().forEach(this::node);
    views.queues().forEach(this::queue);
    Set<KnownJob> shown = new HashSet<>();
    for (EngineViews.Job view : views.jobs()) {
      KnownJob job = ledger.job(view.status().getJobId());
      shown.add(job);
      if (!job.isSchedule()) {
        job(job, view.status());
        tasks(job, view);
      }
    }
    for (KnownJob job : ledger.jobs.values()) {
      Rule.HISTORY.require(job.end != null || shown.contains(job), "{} has vanished", job);
    }
  }

  private void node(NodeStatus view) {
    KnownNode node = ledger.node(view.getName());
    same(Rule.HISTORY, "the state of", node, node.state, view.getState());
    same(
        Rule.USAGE,
        "the capacity of",
        node,
        FreeRoom.withoutZeros(node.capacity),
        FreeRoom.withoutZeros(view.getCapacity()));
    if (node.state == NodeState.LOST) {
      return;
    }
    Map<String, Long> used = new HashMap<>();
    List<Integer> devices = new ArrayList<>(Collections.nCopies(view.getGpuUsed().size(), 0));
    for (KnownAttempt attempt : ledger.attemptsOn(node)) {
      FreeRoom.add(used, attempt.resources, 1);
      for (int device : attempt.placement.getGpuDevices()) {
        if (device < devices.size()) {
          devices.set(device, devices.get(device) + (int) FreeRoom.perDevice(attempt.resources));
        }
      }
    }
    same(Rule.USAGE, "the use of", node, used, FreeRoom.withoutZeros(view.getUsed()));
    same(Rule.USAGE, "the use of each device of", node, devices, view.getGpuUsed());
  }

  private void queue(QueueStatus view) {
    String path = view.getPath();
    Map<String, Long> used = ledger.used(attempt -> attempt.job.isUnder(path));
    same(Rule.USAGE, "the use of queue", path, used, FreeRoom.withoutZeros(view.getUsed()));
  }

  private void job(KnownJob job, JobStatus view) {
    int stopping = (int) job.live.stream().filter(KnownAttempt::isStopping).count();
    same(
        Rule.USAGE,
        "the running count of",
        job,
        job.instancesWith(attempt -> !attempt.isStopping()),
        view.getRunning());
    same(Rule.USAGE, "the stopping count of", job, stopping, view.getStopping());
    same(Rule.HISTORY, "the starts of", job, job.starts, view.getStarts());
    same(Rule.HISTORY, "the failures of", job, job.failures, view.getFailures());
    same(Rule.HISTORY, "the preemptions of", job, job.preemptions, view.getPreemptions());
    JobState whileLive = job.live.isEmpty() ? JobState.WAITING : JobState.RUNNING;
    same(Rule.HISTORY, "the state of", job, job.end == null ? whileLive : job.end, view.getState());
  }

  private void tasks(KnownJob job, EngineViews.Job view) {
    Set<Long> current = new TreeSet<>();
    for (TaskStatus task : view.tasks()) {
      if (JobView.isLive(task)) {
        current.add(task.getAttemptId());
      }
      if (task.getBeside() != null) {
        current.add(task.getBeside().getAttemptId());
      }
    }
    Set<Long> live = job.live.stream().map(KnownAttempt::id).collect(Collectors.toSet());
    same(Rule.ONE_ATTEMPT, "the current attempts of", job, live, current);
    if (job.cancelled
        || job.hadWorkReturned
        || (job.end != null && job.end != JobState.SUCCEEDED)) {
      return;
    }
    IdSet ids = IdSet.parse(view.status().getIds());
    job.instances.forEach(
        (id, instance) -> {
          if (!instance.possible.absent()) {
            Rule.UPDATE_SCOPE.require(ids.contains(id), "{}/{} is gone unasked", job, id);
            Rule.HISTORY.require(
                job.end == null || instance.exitedZero,
                "{} succeeded without instance {}",
                job,
                id);
          }
        });
  }

  private static void same(Rule rule, String what, Object whose, Object sum, Object claimed) {
    rule.require(
        Objects.equals(sum, claimed),
        "{} {} is {}, but the engine says {}",
        what,
        whose,
        sum,
        claimed);
  }
}
