package dev.berth.agent.cgroup;

import dev.berth.schemas.spec.Limits;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;

/** A group of the first version, where each controller has a hierarchy of its own. */
final class CgroupV1 extends Cgroup {
  static final List<String> CONTROLLERS = List.of("memory", "cpu", "cpuacct", "pids");
  private static final long SHARES_PER_CORE = 1_024;
  private static final long LEAST_SHARES = 2;
  private static final long MOST_SHARES = 262_144;

  /** Memory is charged in batches, so the peak may stop this far short of the limit. */
  private static final long BATCH_BYTES = 1 << 20;

  private final Path memory;
  private final Path cpu;
  private final Path cpuacct;

  CgroupV1(List<Path> directories) {
    super(directories);
    memory = directories.get(CONTROLLERS.indexOf("memory"));
    cpu = directories.get(CONTROLLERS.indexOf("cpu"));
    cpuacct = directories.get(CONTROLLERS.indexOf("cpuacct"));
  }

  /** Moving one thread takes no lock on the whole machine, as moving a process does. */
  @Override
  public String entrance() {
    return "tasks";
  }

  @Override
  void limitCpu(Limits limits) throws IOException {
    write(
        cpu,
        "cpu.shares",
        Math.min(MOST_SHARES, Math.max(LEAST_SHARES, limits.cpu() * SHARES_PER_CORE / 1000)));
    if (limits.hasCeiling()) {
      try {
        write(cpu, "cpu.cfs_quota_us", limits.quotaMicros());
      } catch (NoSuchFileException e) {
        throw e;
      } catch (IOException e) {
        // The kernel refuses a ceiling above that of a group further up, which then holds.
      }
    }
  }

  @Override
  void limitMemory(long bytes) throws IOException {
    write(memory, "memory.limit_in_bytes", bytes);
    if (!writeIfPresent(memory, "memory.memsw.limit_in_bytes", bytes)) {
      write(memory, "memory.swappiness", 0);
    }
  }

  @Override
  public Counters counters() {
    String stat = read(memory, "memory.stat");
    long shared = field(stat, "total_shmem");
    long peak = number(memory, "memory.max_usage_in_bytes");
    boolean reachedLimit =
        peak > 0 && peak >= number(memory, "memory.limit_in_bytes") - BATCH_BYTES;
    return new Counters(
        number(cpuacct, "cpuacct.usage") / 1_000_000,
        field(stat, "total_rss") + shared,
        field(stat, "total_cache") - shared,
        peak,
        reachedLimit,
        reachedLimit
            && tree(memory)
                .anyMatch(group -> field(read(group, "memory.oom_control"), "oom_kill") > 0));
  }
}
