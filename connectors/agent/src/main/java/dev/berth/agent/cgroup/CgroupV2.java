package dev.berth.agent.cgroup;

import dev.berth.schemas.spec.Limits;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** A group of the unified hierarchy. */
final class CgroupV2 extends Cgroup {
  static final List<String> CONTROLLERS = List.of("cpu", "memory", "pids");
  private static final long WEIGHT_PER_CORE = 100;
  private static final long MOST_WEIGHT = 10_000;

  private final Path directory;

  CgroupV2(Path directory) {
    super(List.of(directory));
    this.directory = directory;
  }

  boolean hasControllers() {
    return List.of(read(directory, "cgroup.controllers").strip().split(" ", -1))
        .containsAll(CONTROLLERS);
  }

  /** The kernel refuses this while the group has a process of its own, unless it is the root. */
  void passControllersOn() throws IOException {
    write(directory, "cgroup.subtree_control", "+" + String.join(" +", CONTROLLERS));
  }

  boolean isRoot() {
    return !Files.exists(directory.resolve("cgroup.type"));
  }

  @Override
  public String entrance() {
    return "cgroup.procs";
  }

  @Override
  void limitCpu(Limits limits) throws IOException {
    write(
        directory,
        "cpu.weight",
        Math.min(MOST_WEIGHT, Math.max(1, limits.cpu() * WEIGHT_PER_CORE / 1000)));
    if (limits.hasCeiling()) {
      write(directory, "cpu.max", limits.quotaMicros() + " " + PERIOD_MICROS);
    }
  }

  @Override
  void limitMemory(long bytes) throws IOException {
    write(directory, "memory.max", bytes);
    writeIfPresent(directory, "memory.swap.max", 0);
    writeIfPresent(directory, "memory.oom.group", 1);
  }

  @Override
  public Counters counters() {
    String stat = read(directory, "memory.stat");
    String events = read(directory, "memory.events");
    long shared = field(stat, "shmem");
    return new Counters(
        field(read(directory, "cpu.stat"), "usage_usec") / 1000,
        field(stat, "anon") + shared,
        field(stat, "file") - shared + field(stat, "slab_reclaimable"),
        number(directory, "memory.peak"),
        field(events, "oom") > 0,
        field(events, "oom_kill") > 0);
  }
}
