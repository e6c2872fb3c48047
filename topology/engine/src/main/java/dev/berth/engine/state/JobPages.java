package dev.berth.engine.state;

import dev.berth.avro.JobSpec;
import dev.berth.avro.state.StoredEntry;
import dev.berth.avro.state.StoredJob;
import dev.berth.avro.state.StoredPage;
import dev.berth.engine.work.Bound;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * One save of the jobs that have changed. Small jobs that are submitted together mostly start and
 * end together, so they share an entry, and a flood costs one write for each page of them.
 *
 * <p>A job is in exactly one entry. A page whose jobs go their own ways is broken up, so a job that
 * changes alone costs at most one more write in its life.
 */
final class JobPages {
  private static final int MOST_LABELS = 8;

  /** The jobs that are stored together. */
  static final class Page {
    final long id;
    final List<Job> jobs = new ArrayList<>();
    private int changedJobs;

    Page(long id) {
      this.id = id;
    }

    void add(Job job) {
      jobs.add(job);
      job.page = this;
    }
  }

  private final BiConsumer<String, @Nullable StoredEntry> out;
  private final int pageSize;
  private final List<Job> fresh = new ArrayList<>();
  private final List<Page> changed = new ArrayList<>();
  private int unpagingLeft;

  JobPages(Pool pool, BiConsumer<String, @Nullable StoredEntry> out) {
    this.out = out;
    this.pageSize = pool.bounds.of(Bound.JOBS_PER_PAGE);
    this.unpagingLeft = pool.bounds.of(Bound.UNPAGED_JOBS);
  }

  void save(Job job) {
    if (job.page != null) {
      if (job.page.changedJobs++ == 0) {
        changed.add(job.page);
      }
    } else if (!job.forgotten && !job.everSaved && isSmall(job)) {
      fresh.add(job);
      if (fresh.size() == pageSize) {
        Page page = new Page(job.id);
        fresh.forEach(page::add);
        fresh.clear();
        give(page);
      }
    } else if (!job.forgotten) {
      StoredEntries.giveJob(job, out);
    }
    job.everSaved = true;
  }

  /** Call after the last job. */
  void finish() {
    fresh.forEach(job -> StoredEntries.giveJob(job, out));
    changed.forEach(this::rewrite);
  }

  private static boolean isSmall(Job job) {
    JobSpec spec = job.spec();
    return spec.getInstances() == 1
        && spec.getRoles().isEmpty()
        && spec.getAfter().isEmpty()
        && spec.getLabels().size() <= MOST_LABELS
        && job.rollout == null
        && job.gang == null
        && job.schedule == null
        && job.cronJob() == null;
  }

  private void rewrite(Page page) {
    boolean breakUp = 2 * page.changedJobs < page.jobs.size() && unpagingLeft > 0;
    unpagingLeft -= breakUp ? page.jobs.size() : 0;
    page.changedJobs = 0;
    page.jobs.removeIf(job -> job.forgotten);
    for (Job job : page.jobs) {
      if (breakUp || !isSmall(job)) {
        job.page = null;
        StoredEntries.giveJob(job, out);
      }
    }
    page.jobs.removeIf(job -> job.page == null);
    if (page.jobs.isEmpty()) {
      out.accept(EntryKeys.page(page.id), null);
    } else {
      give(page);
    }
  }

  private void give(Page page) {
    List<StoredJob> headers = new ArrayList<>(page.jobs.size());
    page.jobs.forEach(job -> headers.add(StoredEntries.withParts(job)));
    StoredPage stored = new StoredPage(page.id, headers);
    out.accept(EntryKeys.page(page.id), StoredEntries.entry(entry -> entry.setPage(stored)));
    headers.forEach(StoredEntries::dropParts);
  }
}
