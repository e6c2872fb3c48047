package dev.berth.engine;

import dev.berth.avro.Command;
import dev.berth.avro.JobSpec;
import dev.berth.engine.io.MemoryStore;
import dev.berth.engine.io.Store;
import dev.berth.engine.model.EntryKeys;
import dev.berth.engine.model.Instances;
import dev.berth.engine.model.Job;
import dev.berth.engine.model.Node;
import dev.berth.engine.model.Pool;
import dev.berth.schemas.spec.IdSet;
import dev.berth.schemas.spec.Refusal;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;

/**
 * The stored entries that a plan needs: all but those of ended jobs which the command does not
 * name. They are read by key, so those left out cost nothing.
 */
final class PlanExcerpt {
  /** In entries: a node, a job, a task spec, or 16 instances that have been placed. */
  static final int MOST_ENTRIES = 50_000;

  static final int MOST_BYTES = 16 << 20;

  private static final int WORK_PER_ENTRY = 50;
  private static final int BYTES_PER_WORK = 8;

  private final Pool pool;
  private final Set<String> keys = new HashSet<>();

  private PlanExcerpt(Pool pool) {
    this.pool = pool;
  }

  /** The store must be up to date. Refuses a pool that would take too long to load. */
  static Store of(Pool pool, Store state, Command command) {
    PlanExcerpt excerpt = new PlanExcerpt(pool);
    excerpt.checkCount(pool.jobs.size() - pool.ended.size());
    excerpt.addPool(command);
    pool.jobs.values().stream().filter(job -> !job.ended()).forEach(excerpt::addJob);
    excerpt.named(command).stream().filter(Job::ended).forEach(excerpt::addJob);
    return excerpt.read(state);
  }

  private void addPool(Command command) {
    List.of(EntryKeys.POOL, EntryKeys.MIX, EntryKeys.RESERVATION).forEach(this::add);
    pool.queues.keySet().forEach(path -> add(EntryKeys.queue(path)));
    for (Node node : pool.cluster.nodes.values()) {
      add(EntryKeys.node(node.name));
      node.orphans.keySet().forEach(attemptId -> add(EntryKeys.orphan(attemptId)));
    }
    JobSpec spec = Handlers.specOf(command);
    if (spec != null) {
      addUser(Handlers.userOf(spec, command));
    }
  }

  /** The command's job, and those that it waits or would wait for. */
  private List<Job> named(Command command) {
    List<String> names = new ArrayList<>();
    Job present = pool.jobs.get(Objects.toString(Handlers.jobOf(command), ""));
    if (present != null) {
      names.add(present.name);
      names.addAll(present.awaited.keySet());
    }
    JobSpec spec = Handlers.specOf(command);
    if (spec != null) {
      names.addAll(spec.getAfter().keySet());
    }
    return names.stream().distinct().map(pool.jobs::get).filter(Objects::nonNull).toList();
  }

  private void addJob(Job job) {
    add(EntryKeys.job(job.id));
    job.variants.forEach(variant -> add(EntryKeys.spec(variant.template.id)));
    addUser(job.spec.getUser());
    if (job.spec.getGang() != null) {
      job.instances.forEachObject(
          IdSet.range(0, job.instances.extent()),
          instance -> {
            if (instance.attempt != null && instance.attempt.roster != null) {
              add(instance.attempt.roster.key());
            }
          });
    }
    if (job.instances.extent() > Instances.CHUNK) {
      job.instances.chunks(Instances.CHUNK).stream()
          .filter(chunk -> chunk > 0)
          .forEach(chunk -> add(EntryKeys.chunk(job.id, chunk)));
    }
  }

  private void addUser(String user) {
    if (pool.runTimesMs.containsKey(user)) {
      add(EntryKeys.user(user));
    }
  }

  private void add(String key) {
    pool.effort.spend(1);
    keys.add(key);
    checkCount(keys.size());
  }

  private void checkCount(int entries) {
    if (entries > MOST_ENTRIES) {
      throw tooLarge(
          String.format(
              Locale.ROOT,
              "%,d nodes, live jobs, task specs and groups of 16 placed instances",
              MOST_ENTRIES));
    }
  }

  private Store read(Store state) {
    Store excerpt = new MemoryStore();
    long bytes = 0;
    for (String key : keys) {
      byte[] value = state.get(key);
      if (value != null) {
        pool.effort.spend(WORK_PER_ENTRY + value.length / BYTES_PER_WORK);
        bytes += value.length;
        if (bytes > MOST_BYTES) {
          throw tooLarge((MOST_BYTES >> 20) + " MiB of nodes and live jobs");
        }
        excerpt.put(key, value);
      }
    }
    return excerpt;
  }

  private Refusal tooLarge(String most) {
    return Refusal.limit(
        "pool %s is too large for a plan, which copies at most %s; try the change in `berth simulate`"
            .formatted(pool.name, most));
  }
}
