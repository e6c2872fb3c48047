package dev.berth.simulator.trace;

import dev.berth.avro.GangSpec;
import dev.berth.avro.JobSpec;
import dev.berth.avro.RoleSpec;
import dev.berth.avro.TaskSpec;
import dev.berth.schemas.spec.Limits;
import dev.berth.schemas.spec.Refusal;
import dev.berth.simulator.cluster.NodeSpec;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * A log's processors as Berth's nodes, and its jobs as Berth's jobs. Over several nodes a job is a
 * gang of members that each fill a node, and one more for what is left over.
 */
public record Machine(int processors, int nodeCpus, boolean gangs) {
  public static Machine oneNode(int processors) {
    return new Machine(processors, processors, false);
  }

  public static Machine ofNodes(int processors, int nodeCpus) {
    int least = (processors + Limits.GANG_INSTANCES - 1) / Limits.GANG_INSTANCES;
    if (nodeCpus < least) {
      throw Refusal.limit(
          "a gang has at most %d members, so %d processors need nodes of %d or more CPUs, not %d"
              .formatted(Limits.GANG_INSTANCES, processors, least, nodeCpus));
    }
    return new Machine(processors, nodeCpus, true);
  }

  List<NodeSpec> nodes() {
    List<NodeSpec> nodes = new ArrayList<>();
    for (int left = processors; left > 0; left -= nodeCpus) {
      nodes.add(new NodeSpec("n" + nodes.size(), cpus(Math.min(left, nodeCpus)), Map.of(), 0));
    }
    return nodes;
  }

  /** It carries the job's limit, and nothing of its run time. */
  JobSpec spec(String name, WorkloadLog.Job job) {
    int full = job.width() / nodeCpus;
    int rest = job.width() % nodeCpus;
    JobSpec spec = TracePool.job(name, "user" + job.user(), task(job, full > 0 ? nodeCpus : rest));
    if (full > 0 && rest > 0) {
      spec.setRoles(List.of(role("full", full, spec.getTask()), role("rest", 1, task(job, rest))));
      spec.setTask(null);
    } else {
      spec.setInstances(Math.max(full, 1));
    }
    if (gangs) {
      spec.setGang(new GangSpec());
    }
    return spec;
  }

  private static RoleSpec role(String name, int instances, TaskSpec task) {
    RoleSpec role = new RoleSpec();
    role.setName(name);
    role.setInstances(instances);
    role.setTask(task);
    return role;
  }

  private static TaskSpec task(WorkloadLog.Job job, int cpus) {
    TaskSpec task = TracePool.task(cpus(cpus));
    task.setTimeLimitMs(job.limitSeconds() * 1000);
    return task;
  }

  private static Map<String, Long> cpus(int count) {
    return Map.of("cpu", count * 1000L);
  }
}
