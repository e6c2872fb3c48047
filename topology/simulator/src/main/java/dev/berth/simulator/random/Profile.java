package dev.berth.simulator.random;

/** Which part of the rule set a history dwells on. The figures are chances in percent. */
public enum Profile {
  /** Queue trees, user and job limits, priorities and preemption. */
  QUEUES(95, 25, 5, 10, 10, 0),
  /** Services under updates, with scopes, failures, pauses, restarts and drains. */
  UPDATES(20, 85, 0, 60, 10, 0),
  /** Gangs with roles, minimums and timeouts, and the reservations that they need. */
  GANGS(50, 10, 70, 5, 15, 0),
  /** Lost, repeated, late and reordered reports, flapping nodes and outages. */
  FAULTS(30, 45, 25, 20, 60, 0),
  /** Streams of small tasks, and wide work, updates and drains that must get past them. */
  CROWDS(50, 30, 20, 20, 5, 0),
  /** Surges, fixed ports, hosts, shutdown delays and services for every node. */
  SERVICES(30, 80, 10, 55, 15, 100),
  /** Steps that follow cron jobs, {@code each}, retries downstream, {@code set} and selectors. */
  PIPELINES(35, 5, 10, 8, 10, 100),
  /** Past use, groups, routes, dedicated nodes, queues' time limits and evictions between users. */
  SHARES(95, 25, 15, 10, 10, 20),
  /** All of it at once. */
  MIXED(60, 40, 30, 30, 25, 40);

  final int queues;
  final int services;
  final int gangs;
  final int updates;
  final int faults;

  /** That a job may have the keys of {@link RandomExtras}, and a command may be one of its. */
  final int extras;

  Profile(int queues, int services, int gangs, int updates, int faults, int extras) {
    this.extras = extras;
    this.queues = queues;
    this.services = services;
    this.gangs = gangs;
    this.updates = updates;
    this.faults = faults;
  }

  /** Seeds take the profiles in turn, so that a seed alone names a history. */
  public static Profile ofSeed(long seed) {
    return values()[Math.floorMod(seed, values().length)];
  }
}
