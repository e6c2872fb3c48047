package dev.berth.agent.driver;

import dev.berth.agent.node.ProcessStat;
import dev.berth.agent.node.TaskAccounts;
import dev.berth.agent.node.TaskUser;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.regex.Pattern;

/**
 * Measures processes' memory. Files' pages do not count, as the kernel can drop them, and pages
 * that forked processes share count once.
 */
final class ProcessMemory {
  private static final Pattern RESIDENT = Pattern.compile("Rss(?:Anon|Shmem):\\s*([0-9]+) kB");
  private static final Pattern SHARE = Pattern.compile("Pss_(?:Anon|Shmem):\\s*([0-9]+) kB");

  private final TaskAccounts accounts;
  private final Executor background;

  ProcessMemory(TaskAccounts accounts, Executor background) {
    this.accounts = accounts;
    this.background = background;
  }

  /** Any figure up to {@code limitBytes} says only that they are within that. */
  CompletableFuture<Long> measure(List<Long> pids, long limitBytes) {
    // Shares are slow to work out, and their sum is never above this one.
    long mostBytes = pids.stream().mapToLong(ProcessMemory::residentBytes).sum();
    return mostBytes <= limitBytes
        ? CompletableFuture.completedFuture(mostBytes)
        : CompletableFuture.supplyAsync(() -> sumOfShares(pids), background);
  }

  /** Where shares cannot be read it gives too little, since too much would kill a task falsely. */
  private long sumOfShares(List<Long> pids) {
    long bytes = 0;
    List<Long> hidden = new ArrayList<>();
    for (long pid : pids) {
      String shares = ProcessStat.readFile(pid, "smaps_rollup");
      bytes += sum(SHARE, shares);
      if (!SHARE.matcher(shares).find()) {
        hidden.add(pid);
      }
    }
    Optional<TaskUser.Other> owner =
        hidden.stream().flatMap(pid -> accounts.ownerOf(pid).stream()).findFirst();
    if (owner.isPresent()) {
      List<String> arguments = new ArrayList<>(List.of("-H", "^Pss_"));
      hidden.forEach(pid -> arguments.add("/proc/" + pid + "/smaps_rollup"));
      String shares = owner.get().grep(arguments);
      bytes += sum(SHARE, shares);
      hidden.removeIf(pid -> shares.contains("/" + pid + "/smaps_rollup:Pss_Anon"));
    }
    return Math.max(bytes, hidden.stream().mapToLong(ProcessMemory::residentBytes).max().orElse(0));
  }

  private static long residentBytes(long pid) {
    return sum(RESIDENT, ProcessStat.readFile(pid, "status"));
  }

  private static long sum(Pattern field, String text) {
    return 1024 * field.matcher(text).results().mapToLong(kb -> Long.parseLong(kb.group(1))).sum();
  }
}
