package dev.berth.schemas.spec;

import java.util.Locale;

/** The sizes past which input is refused with the code {@code limit}. docs/files.md lists them. */
public final class Limits {
  public static final int COMMAND_BYTES = 256 << 10;
  public static final int INPUT_BYTES = 128 << 10;
  public static final int RESULT_BYTES = 64 << 10;
  public static final int FILE_BYTES = 16 << 20;
  public static final int FILE_DEPTH = 32;
  public static final int BATCH_INSTANCES = 1_000_000;
  public static final int SERVICE_INSTANCES = 10_000;
  public static final int GANG_INSTANCES = 1_000;
  public static final int GANG_PLACEMENT_BYTES = 32 << 20;
  public static final int QUEUES = 2_000;
  public static final int QUEUE_DEPTH = 10;
  public static final int ROUTES = 1_000;

  /** In one queue. Each is one more account for the jobs of its users. */
  public static final int GROUP_MAXIMUMS = 100;

  public static final int NAME_CHARS = 128;
  public static final int REQUEST_ID_CHARS = 200;
  public static final int RESOURCES = 32;
  public static final int GPU_DEVICES = 1_024;

  /** Linux starts no program with a longer argument or variable. */
  static final int ARGUMENT_BYTES = (128 << 10) - 1;

  static final int PATH_BYTES = 4_095;

  /** No process fits in less, so whoever asks for it has another unit in mind. */
  static final long LEAST_MEMORY = 1_000_000;

  /** A thousand years, so that a few durations can be added to a time without overflow. */
  public static final long DURATION_MS = 365_000L * 86_400_000;

  /** Of one resource in a job or a quota. It leaves room to add what a pool has in use. */
  public static final long TOTAL_AMOUNT = 1L << 62;

  /** Of one resource on a node. It leaves room to add up the nodes of a pool. */
  static final long NODE_AMOUNT = 1L << 48;

  /** The cron jobs and steps that one step follows. */
  public static final int FOLLOWED = 16;

  static final int MAX_PORT = 65_535;
  static final int ROLES = 1_000;
  static final int PORTS = 32;
  static final int FILES = 1_000;
  static final int MOUNTS = 64;
  static final int SECRETS = 64;
  static final int CONSTRAINTS = 64;
  static final int DEPENDENCIES = 1_000;
  static final int LABELS = 256;
  static final int JOB_LABELS = 64;
  static final int ABILITIES = 512;
  static final int LABEL_VALUE_CHARS = 256;

  /** The promises about leases hold while no two brokers' clocks differ by more than this. */
  public static final long CLOCK_SKEW_MS = 5_000;

  /** An attempt that its node has not reported this long after its placement may be withdrawn. */
  public static final long LAUNCH_MS = 30_000;

  /** How long an order must have been in Kafka before its node is held not to have read it. */
  public static final long ANSWER_MS = 20_000;

  private Limits() {}

  /** The message of an attempt that fails for it. */
  public static String resultTooLarge(long bytes) {
    return String.format(Locale.ROOT, "left a result of %,d bytes, and the limit is 64 KiB", bytes);
  }
}
