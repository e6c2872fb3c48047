package dev.berth.schemas.spec;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.berth.avro.JobSpec;
import dev.berth.avro.JobType;
import dev.berth.avro.OnUnsatisfiable;
import dev.berth.avro.RoleSpec;
import dev.berth.avro.TaskSpec;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import org.apache.avro.specific.SpecificRecord;

/** Facts about a job's spec that every module needs. No argument is changed. */
public final class Specs {
  /** Stands for an input or a value of {@code env} in a job file that Berth prints. */
  public static final String HIDDEN = "(hidden)";

  public static final String DEFAULT_QUEUE = "default";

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

  /** Which of the job's roles an instance has, or 0 if it has none. */
  public static int roleOf(JobSpec job, int instance) {
    List<RoleSpec> roles = job.getRoles();
    int role = 0;
    for (int end = 0; role < roles.size() - 1; role++) {
      end += roles.get(role).getInstances();
      if (instance < end) {
        break;
      }
    }
    return role;
  }

  public static TaskSpec taskOf(JobSpec job, int instance) {
    return job.getRoles().isEmpty()
        ? job.getTask()
        : job.getRoles().get(roleOf(job, instance)).getTask();
  }

  /** Names the job's queue, so that no route gives it another. */
  public static void setQueue(JobSpec job, String path) {
    job.setQueue(path);
    job.setWantsDefaultQueue(path.equals(DEFAULT_QUEUE));
  }

  /** Empty for a queue at the top. */
  public static String parentPath(String queue) {
    return queue.substring(0, Math.max(0, queue.lastIndexOf('.')));
  }

  public static boolean namesQueue(JobSpec job) {
    return job.getWantsDefaultQueue() || !job.getQueue().equals(DEFAULT_QUEUE);
  }

  /** One task for each role, or just one. */
  public static List<TaskSpec> tasks(JobSpec job) {
    return job.getRoles().isEmpty()
        ? List.of(job.getTask())
        : job.getRoles().stream().map(RoleSpec::getTask).toList();
  }

  /** The name of the port that the route of a job with {@code expose} leads to. */
  public static String exposedPort(JobSpec job) {
    String named = job.getExpose().getPort();
    return named != null ? named : tasks(job).get(0).getPorts().get(0);
  }

  public static boolean hasHandler(JobSpec job) {
    return job.getRoles().isEmpty()
        ? job.getTask() != null && job.getTask().getHandler() != null
        : job.getRoles().stream().anyMatch(role -> role.getTask().getHandler() != null);
  }

  /** What becomes of the job if no node could run it. A worker may only be between two versions. */
  public static OnUnsatisfiable usualOnUnsatisfiable(JobSpec job) {
    return hasHandler(job) || job.getType() == JobType.SERVICE
        ? OnUnsatisfiable.WAIT
        : OnUnsatisfiable.REJECT;
  }

  /** The command as it could be typed in a shell, or else the handler or the image. */
  public static String commandLine(TaskSpec task) {
    if (task.getHandler() != null) {
      return "handler " + task.getHandler();
    }
    if (task.getCommand() != null) {
      return task.getCommand();
    }
    if (task.getArgv().isEmpty() && task.getImage() != null) {
      return "image " + task.getImage();
    }
    StringJoiner line = new StringJoiner(" ");
    for (String word : task.getArgv()) {
      line.add(needsQuotes(word) ? "'" + word.replace("'", "'\\''") + "'" : word);
    }
    return line.toString();
  }

  /** The task as events and status show it. The result shares its other parts with {@code task}. */
  public static TaskSpec blanked(TaskSpec task) {
    return withSecretsAs(task, "");
  }

  /**
   * The job for a job file, which would wipe those values if it had them blank and were applied.
   */
  public static JobSpec hidden(JobSpec job) {
    JobSpec shown = copyFields(job, new JobSpec());
    if (job.getTask() != null) {
      shown.setTask(withSecretsAs(job.getTask(), HIDDEN));
    }
    List<RoleSpec> roles = new ArrayList<>();
    for (RoleSpec role : job.getRoles()) {
      RoleSpec shownRole = copyFields(role, new RoleSpec());
      shownRole.setTask(withSecretsAs(role.getTask(), HIDDEN));
      roles.add(shownRole);
    }
    shown.setRoles(roles);
    return shown;
  }

  private static TaskSpec withSecretsAs(TaskSpec task, String value) {
    if (task.getEnv().isEmpty() && task.getInput() == null && task.getFiles().isEmpty()) {
      return task;
    }
    TaskSpec shown = copyFields(task, new TaskSpec());
    Map<String, String> blanked = new LinkedHashMap<>();
    task.getEnv().keySet().forEach(name -> blanked.put(name, value));
    shown.setEnv(blanked);
    shown.setFiles(TaskFiles.hidden(task.getFiles()));
    shown.setInput(task.getInput() == null ? null : UTF_8.encode(value));
    return shown;
  }

  /** A copy of a record's bytes, which leaves the buffer as it was. */
  public static byte[] bytesOf(ByteBuffer buffer) {
    byte[] bytes = new byte[buffer.remaining()];
    buffer.get(buffer.position(), bytes);
    return bytes;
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
