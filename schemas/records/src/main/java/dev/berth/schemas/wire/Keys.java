package dev.berth.schemas.wire;

import dev.berth.avro.Status;
import org.jspecify.annotations.Nullable;

/**
 * Record keys, which travel as UTF-8. Commands and events are keyed by the pool's name alone. No
 * valid pool, node or job name holds a slash, so a key can be split at its slashes.
 */
public final class Keys {
  private Keys() {}

  public static String placement(String pool, String node, long attemptId) {
    return placementPrefix(pool, node) + attemptId;
  }

  /** How the keys of a node's placements begin. The attempt id follows. */
  public static String placementPrefix(String pool, String node) {
    return pool + "/" + node + "/";
  }

  public static String reply(String pool, String requestId) {
    return pool + "/" + requestId;
  }

  /** An application's request ids are its own. */
  public static String reply(String pool, @Nullable String producer, String requestId) {
    return reply(producer == null ? pool : pool + ":" + producer, requestId);
  }

  public static String outcome(String pool, String job) {
    return pool + "/" + job;
  }

  public static String rejection(String pool, @Nullable String job) {
    return pool + "/" + (job == null ? "" : job);
  }

  public static String log(String pool, String job) {
    return pool + "/" + job;
  }

  public static String jobStatus(String pool, String job) {
    return pool + "/job/" + job;
  }

  public static String taskStatus(String pool, long jobId, int chunk) {
    return taskStatusPrefix(pool, jobId) + chunk;
  }

  public static String taskStatusPrefix(String pool, long jobId) {
    return pool + "/tasks/" + jobId + "/";
  }

  public static String nodeStatus(String pool, String node) {
    return pool + "/node/" + node;
  }

  public static String nodeUsage(String pool, String node) {
    return pool + "/usage/" + node;
  }

  public static String queueStatus(String pool, String path) {
    return pool + "/queue/" + path;
  }

  public static String pastUse(String pool, String queue, @Nullable String user) {
    return pool + "/past/" + queue + (user == null ? "" : "/" + user);
  }

  public static String poolStatus(String pool) {
    return pool + "/pool";
  }

  /** The key of whichever entity the envelope holds. */
  public static String status(Status status) {
    String pool = status.getPool();
    if (status.getJob() != null) {
      return jobStatus(pool, status.getJob().getName());
    }
    if (status.getTasks() != null) {
      return taskStatus(pool, status.getTasks().getJobId(), status.getTasks().getChunk());
    }
    if (status.getNode() != null) {
      return nodeStatus(pool, status.getNode().getName());
    }
    if (status.getQueue() != null) {
      return queueStatus(pool, status.getQueue().getPath());
    }
    if (status.getPast() != null) {
      return pastUse(pool, status.getPast().getQueue(), status.getPast().getUser());
    }
    return status.getUsage() != null
        ? nodeUsage(pool, status.getUsage().getNode())
        : poolStatus(pool);
  }

  /** The pool that any of these keys begins with. */
  public static String pool(String key) {
    int slash = key.indexOf('/');
    return slash < 0 ? key : key.substring(0, slash);
  }
}
