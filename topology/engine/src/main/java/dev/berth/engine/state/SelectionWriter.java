package dev.berth.engine.state;

import dev.berth.avro.Action;
import dev.berth.avro.state.StoredSelection;
import dev.berth.engine.work.Bound;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Transitions of the line of jobs that commands have selected. */
public final class SelectionWriter {
  private final Pool pool;

  SelectionWriter(Pool pool) {
    this.pool = pool;
  }

  public void add(List<Job> jobs, Action action, String caller, Request request) {
    int size = pool.bounds.of(Bound.SELECTED_PER_ENTRY);
    for (int from = 0; from < jobs.size(); from += size) {
      List<Job> some = jobs.subList(from, Math.min(from + size, jobs.size()));
      long number =
          pool.selections.isEmpty() ? 0 : pool.selections.getLast().stored.getNumber() + 1;
      StoredSelection stored =
          new StoredSelection(
              number,
              action,
              caller,
              request.id(),
              request.origin().producer(),
              some.stream().map(job -> job.id).toList(),
              0);
      pool.selections.add(new Selection(stored, new ArrayList<>(some)));
      save(stored);
    }
  }

  void restore(List<StoredSelection> all) {
    Map<Long, Job> byId = new HashMap<>();
    if (!all.isEmpty()) {
      pool.jobs.values().forEach(job -> byId.put(job.id, job));
    }
    for (StoredSelection stored : all) {
      List<@Nullable Job> jobs = new ArrayList<>();
      stored.getJobIds().forEach(id -> jobs.add(byId.get(id)));
      pool.selections.add(new Selection(stored, jobs));
    }
  }

  /** Takes the next job out of the first selection. Null if the pool no longer has it. */
  public @Nullable Job takeNext() {
    Selection first = pool.selections.getFirst();
    StoredSelection stored = first.stored;
    Job job = first.jobs.get(stored.getDone());
    stored.setDone(stored.getDone() + 1);
    if (stored.getDone() < first.jobs.size()) {
      save(stored);
    } else {
      pool.selections.removeFirst();
      pool.changes.delete(EntryKeys.selection(stored.getNumber()));
    }
    pool.budget.spend(1);
    return job == null || job.forgotten ? null : job;
  }

  private void save(StoredSelection stored) {
    pool.changes.store(
        EntryKeys.selection(stored.getNumber()), entry -> entry.setSelection(stored));
  }
}
