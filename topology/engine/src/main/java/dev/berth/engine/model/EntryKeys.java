package dev.berth.engine.model;

/** The keys of a pool's stored entries. */
public final class EntryKeys {
  public static final String POOL = "pool";
  public static final String MIX = "mix";
  public static final String RESERVATION = "reservation";

  private EntryKeys() {}

  public static String queue(String path) {
    return "queue/" + path;
  }

  public static String node(String name) {
    return "node/" + name;
  }

  static String peers(long firstAttemptId) {
    return "peers/" + firstAttemptId;
  }

  public static String orphan(long attemptId) {
    return "orphan/" + attemptId;
  }

  public static String spec(long id) {
    return "spec/" + id;
  }

  public static String job(long id) {
    return "job/" + id;
  }

  public static String chunk(long jobId, int chunk) {
    return "job/" + jobId + "/" + chunk;
  }

  public static String user(String name) {
    return "user/" + name;
  }

  public static String early(long number) {
    return "early/" + number;
  }
}
