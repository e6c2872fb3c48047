package dev.berth.schemas.spec;

import dev.berth.avro.JobSpec;
import dev.berth.avro.RoleSpec;
import dev.berth.avro.TaskSpec;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import org.apache.avro.specific.SpecificRecord;

/** Facts about a job's spec that every module needs. No argument is changed. */
public final class Specs {
  /** Stands for a value of {@code env} in a job file that Berth prints. No task may have it. */
  public static final String HIDDEN = "(hidden)";

  private Specs() {}

  /** How many instances the job has, over all its roles. */
  public static int instances(JobSpec job) {
    if (job.getRoles().isEmpty()) {
      return job.getInstances();
    }
    int instances = 0;
    for (RoleSpec role : job.getRoles()) {
      instances += role.getInstances();
    }
    return instances;
  }

  /** The command as it could be typed in a shell. */
  public static String commandLine(TaskSpec task) {
    if (task.getCommand() != null) {
      return task.getCommand();
    }
    StringJoiner line = new StringJoiner(" ");
    for (String word : task.getArgv()) {
      line.add(needsQuotes(word) ? "'" + word.replace("'", "'\\''") + "'" : word);
    }
    return line.toString();
  }

  /** The job as events and status show it. The result shares its other parts with {@code job}. */
  public static JobSpec withoutEnvValues(JobSpec job) {
    return withEnv(job, "");
  }

  /** The same for a job file, which would otherwise wipe the values if it were applied. */
  public static JobSpec withEnvHidden(JobSpec job) {
    return withEnv(job, HIDDEN);
  }

  private static JobSpec withEnv(JobSpec job, String value) {
    if (job.getRoles().isEmpty() && (job.getTask() == null || job.getTask().getEnv().isEmpty())) {
      return job;
    }
    JobSpec shown = copyFields(job, new JobSpec());
    if (job.getTask() != null) {
      shown.setTask(withEnv(job.getTask(), value));
    }
    List<RoleSpec> roles = new ArrayList<>();
    for (RoleSpec role : job.getRoles()) {
      RoleSpec shownRole = copyFields(role, new RoleSpec());
      shownRole.setTask(withEnv(role.getTask(), value));
      roles.add(shownRole);
    }
    shown.setRoles(roles);
    return shown;
  }

  private static TaskSpec withEnv(TaskSpec task, String value) {
    TaskSpec shown = copyFields(task, new TaskSpec());
    Map<String, String> blanked = new LinkedHashMap<>();
    task.getEnv().keySet().forEach(name -> blanked.put(name, value));
    shown.setEnv(blanked);
    return shown;
  }

  /** A copy that shares its parts. A builder would copy deeply, at many times the cost. */
  public static <R extends SpecificRecord> R copyFields(R from, R to) {
    for (int i = from.getSchema().getFields().size() - 1; i >= 0; i--) {
      to.put(i, from.get(i));
    }
    return to;
  }

  private static boolean needsQuotes(String word) {
    for (int i = 0; i < word.length(); i++) {
      if (!Character.isLetterOrDigit(word.charAt(i)) && "_-./:=,+@%".indexOf(word.charAt(i)) < 0) {
        return true;
      }
    }
    return word.isEmpty();
  }
}
