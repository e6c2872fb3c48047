package dev.berth.engine.state;

import dev.berth.avro.JobSpec;
import dev.berth.avro.RoleSpec;
import dev.berth.avro.TaskSpec;
import dev.berth.schemas.spec.Specs;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;

/**
 * Takes the tasks out of a job's spec, since they are kept once for all jobs, and puts them back.
 */
public final class JobSpecs {
  private static final TaskSpec NO_TASK = TaskSpec.newBuilder().build();
  private static final long DEFAULT_CPU = 1000;

  private JobSpecs() {}

  /** A copy that shares its parts. */
  public static JobSpec copy(JobSpec spec) {
    return Specs.copyFields(spec, new JobSpec());
  }

  /** The part that a job keeps. It shares what it can, since a pool may hold millions. */
  public static JobSpec bare(JobSpec whole, Job job) {
    return bare(whole, job.name, job.user.name, job.queue());
  }

  static JobSpec bare(JobSpec whole, String name, String user, Queue queue) {
    JobSpec bare = withTasks(whole, role -> NO_TASK);
    bare.setTask(null);
    bare.setName(name);
    bare.setUser(user);
    bare.setQueue(queue.path);
    bare.setWantsDefaultQueue(false);
    compact(bare);
    return bare;
  }

  /** Replaces the collections that decoding has made by smaller ones. */
  static void compact(JobSpec bare) {
    bare.setRoles(List.copyOf(bare.getRoles()));
    bare.setAfter(compact(bare.getAfter()));
    bare.setLabels(compact(bare.getLabels()));
    bare.setNoRetryOn(List.copyOf(bare.getNoRetryOn()));
  }

  /** A larger copy would iterate in an order that differs from run to run. */
  static <V> Map<String, V> compact(Map<String, V> map) {
    return map.size() <= 1 ? Map.copyOf(map) : map;
  }

  public static JobSpec whole(Pool pool, Job job) {
    return withTasks(job.spec(), role -> pool.wholeTask(job.base.get(role)));
  }

  /** As events and status show it. */
  public static JobSpec shown(Job job) {
    return withTasks(job.spec(), role -> job.base.get(role).template.shown);
  }

  public static JobSpec normalise(JobSpec whole) {
    List<TaskSpec> tasks = Specs.tasks(whole);
    return withTasks(whole, role -> normalise(tasks.get(role)));
  }

  /** The task with its default CPU written out, so that equal meanings are equal specs. */
  public static TaskSpec normalise(TaskSpec task) {
    if (task.getResources().containsKey("cpu")) {
      return task;
    }
    Map<String, Long> resources = new HashMap<>(task.getResources());
    resources.put("cpu", DEFAULT_CPU);
    TaskSpec normal = Specs.copyFields(task, new TaskSpec());
    normal.setResources(resources);
    return normal;
  }

  public static JobSpec withTasks(JobSpec spec, IntFunction<TaskSpec> taskOfRole) {
    JobSpec copy = copy(spec);
    if (spec.getRoles().isEmpty()) {
      copy.setTask(taskOfRole.apply(0));
      return copy;
    }
    List<RoleSpec> roles = new ArrayList<>();
    for (RoleSpec role : spec.getRoles()) {
      RoleSpec changed = Specs.copyFields(role, new RoleSpec());
      changed.setTask(taskOfRole.apply(roles.size()));
      roles.add(changed);
    }
    copy.setTask(null);
    copy.setRoles(roles);
    return copy;
  }
}
