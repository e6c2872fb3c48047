package dev.berth.engine.state;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;

/** Live jobs by the name of another job that they depend on. */
final class JobIndex {
  private final Map<String, TreeSet<Job>> byName = new HashMap<>();

  void add(String name, Job job) {
    byName.computeIfAbsent(name, unused -> new TreeSet<>(Job.BY_ID)).add(job);
  }

  void remove(String name, Job job) {
    byName.computeIfPresent(
        name, (unused, jobs) -> jobs.remove(job) && jobs.isEmpty() ? null : jobs);
  }

  /** A copy, the oldest first. */
  List<Job> of(Job other) {
    TreeSet<Job> jobs = byName.isEmpty() ? null : byName.get(other.name);
    return jobs == null ? List.of() : List.copyOf(jobs);
  }
}
