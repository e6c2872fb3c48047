package dev.berth.agent.driver;

import dev.berth.agent.cgroup.Cgroup;
import dev.berth.agent.node.Linux;
import dev.berth.agent.node.ProcessStat;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Measures one task, one measurement at a time. */
sealed interface Gauge {
  CompletableFuture<TaskUse> measure(TaskProcesses processes, long nowMs);

  /**
   * Once nothing of it runs.
   *
   * @param mayHideKills it died of KILL in a group that is gone, with its count of kills
   */
  TaskUse last(long nowMs, boolean mayHideKills);

  /** Reads a cgroup's counters, once a second at most. */
  final class OfGroup implements Gauge {
    private static final long EVERY_MS = 1_000;

    private final Cgroup group;
    private @Nullable TaskUse latest;
    private long mostCache;

    OfGroup(Cgroup group) {
      this.group = group;
    }

    @Override
    public CompletableFuture<TaskUse> measure(TaskProcesses processes, long nowMs) {
      return CompletableFuture.completedFuture(
          latest != null && nowMs < latest.atMs() + EVERY_MS ? latest : last(nowMs, false));
    }

    /** The kernel's peak catches spikes between two looks, but it counts cached files too. */
    @Override
    public TaskUse last(long nowMs, boolean mayHideKills) {
      Cgroup.Counters now = group.counters();
      mostCache = Math.max(mostCache, now.cache());
      boolean killed = now.reachedLimit() && (now.killed() || mayHideKills);
      long peak = Math.max(now.memory(), now.peakWithCache() - (killed ? now.cache() : mostCache));
      latest = new TaskUse(nowMs, now.cpuMs(), now.memory(), peak, false, killed);
      return latest;
    }
  }

  /** Adds up what /proc shows of each process, so it misses what happens between two looks. */
  final class OfProcesses implements Gauge {
    private static final long EXACT_EVERY_MS = 1_000;

    /** An exact count takes at most one part in this many of the time. */
    private static final long EXACT_SHARE = 50;

    private final ProcessMemory counter;
    private final long limitBytes;
    private volatile long exactAtMs;
    private volatile long memory;

    OfProcesses(ProcessMemory counter, long limitBytes) {
      this.counter = counter;
      this.limitBytes = limitBytes > 0 ? limitBytes : Long.MAX_VALUE;
    }

    @Override
    public CompletableFuture<TaskUse> measure(TaskProcesses processes, long nowMs) {
      List<Long> pids = processes.living().stream().map(ProcessStat::pid).toList();
      long cpuMs = pids.stream().mapToLong(ProcessStat::cpuMs).sum();
      // The quick count has pages that processes share more than once.
      boolean exact = pids.size() > 1 && nowMs >= exactAtMs;
      return counter
          .measure(pids, exact ? 0 : limitBytes)
          .thenApply(
              bytes -> {
                if (exact) {
                  exactAtMs =
                      nowMs + Math.max(EXACT_EVERY_MS, EXACT_SHARE * (Linux.uptimeMs() - nowMs));
                }
                long counted =
                    exact || pids.size() <= 1 || bytes > limitBytes
                        ? bytes
                        : Math.min(memory, bytes);
                memory = counted;
                return new TaskUse(nowMs, cpuMs, counted, counted, bytes > limitBytes, false);
              });
    }

    /** The supervisor has noted its CPU. */
    @Override
    public TaskUse last(long nowMs, boolean mayHideKills) {
      return new TaskUse(nowMs, 0, 0, 0, false, false);
    }
  }
}
