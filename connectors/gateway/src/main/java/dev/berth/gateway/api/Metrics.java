package dev.berth.gateway.api;

import dev.berth.avro.JobState;
import dev.berth.avro.JobStatus;
import dev.berth.avro.NodeState;
import dev.berth.avro.NodeStatus;
import dev.berth.avro.PoolStatus;
import dev.berth.avro.QueueStatus;
import dev.berth.avro.Reason;
import dev.berth.gateway.view.JobCounts;
import dev.berth.gateway.view.PoolView;
import dev.berth.gateway.view.StatusView;
import dev.berth.gateway.view.TrackedJob;
import dev.berth.schemas.spec.Codes;
import io.prometheus.metrics.model.registry.MultiCollector;
import io.prometheus.metrics.model.snapshots.CounterSnapshot;
import io.prometheus.metrics.model.snapshots.CounterSnapshot.CounterDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot.GaugeDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricSnapshot;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.function.Supplier;

/**
 * The pools' gauges and the scheduler's own figures, worked out at each scrape. Every state and
 * reason has a series even at zero, so that an alert on one can end.
 */
final class Metrics implements MultiCollector {
  private static final String COUNTER_SUFFIX = "_total";

  @FunctionalInterface
  private interface Points {
    void add(double value, String... labels);
  }

  private final StatusView view;
  private final Supplier<Map<String, Double>> scheduler;

  private final HealthReads health;

  Metrics(StatusView view, HealthReads health, Supplier<Map<String, Double>> scheduler) {
    this.health = health;
    this.view = view;
    this.scheduler = scheduler;
  }

  @Override
  public MetricSnapshots collect() {
    List<MetricSnapshot> all = new ArrayList<>();
    Map<String, Map<Labels, Double>> byName = new LinkedHashMap<>();
    scheduler
        .get()
        .forEach(
            (series, value) -> {
              // Such as name{topic="berth.gateway"}. No topic's name needs escaping.
              String[] parts = series.split("[{=\"}]+", -1);
              byName
                  .computeIfAbsent(parts[0], name -> new LinkedHashMap<>())
                  .put(parts.length == 1 ? Labels.EMPTY : Labels.of(parts[1], parts[2]), value);
            });
    byName.forEach((name, values) -> all.add(ofScheduler(name, values)));
    all.add(health());
    // Half a view would look like work that had vanished.
    if (view.caughtUp()) {
      all.add(gauge("berth_jobs", "Jobs by state", Metrics::jobs));
      all.add(gauge("berth_waiting_instances", "Waiting instances by reason", Metrics::waiting));
      all.addAll(ofJobs(JobGauges.OF_SCHEDULES, JobGauges::isSchedule));
      all.addAll(ofJobs(JobGauges.OF_SERVICES, JobGauges::isService));
      all.add(gauge("berth_nodes", "Nodes by state", Metrics::nodes));
      all.add(gauge("berth_pool_resources", "A pool's capacity and use", Metrics::pool));
      all.add(gauge("berth_queue_resources", "A queue's use and limits", Metrics::queues));
    }
    return new MetricSnapshots(all);
  }

  private static void jobs(PoolView pool, Points points) {
    Map<JobState, Long> counts = pool.counts().byState();
    for (JobState state : EnumSet.complementOf(EnumSet.of(JobState.UNKNOWN))) {
      points.add(counts.getOrDefault(state, 0L).doubleValue(), "state", Codes.of(state));
    }
  }

  private static void waiting(PoolView pool, Points points) {
    Map<Reason, JobCounts.Waiting> counts = pool.counts().byReason();
    for (Reason reason : EnumSet.complementOf(EnumSet.of(Reason.UNKNOWN))) {
      JobCounts.Waiting waiting = counts.get(reason);
      points.add(waiting == null ? 0 : (double) waiting.instances(), "reason", Codes.of(reason));
    }
  }

  private GaugeSnapshot health() {
    String now = health.health().status();
    GaugeSnapshot.Builder gauge =
        GaugeSnapshot.builder().name("berth_health").help("1 for the status that /healthz gives");
    HealthReads.WORST_FIRST.forEach(
        status -> gauge.dataPoint(point(status.equals(now) ? 1 : 0, Labels.of("status", status))));
    return gauge.build();
  }

  private List<GaugeSnapshot> ofJobs(List<JobGauges.Gauge> gauges, Predicate<JobStatus> which) {
    Map<PoolView, List<JobStatus>> jobs = new HashMap<>();
    view.pools()
        .forEach(
            pool ->
                jobs.put(
                    pool,
                    pool.jobsNewestFirst().stream()
                        .map(TrackedJob::status)
                        .filter(which)
                        .toList()));
    return gauges.stream()
        .map(
            kind ->
                gauge(
                    kind.name(),
                    kind.help(),
                    (pool, points) -> {
                      for (JobStatus job : jobs.getOrDefault(pool, List.of())) {
                        Number value = kind.value().apply(job);
                        if (value != null) {
                          points.add(value.doubleValue(), kind.label(), job.getName());
                        }
                      }
                    }))
        .toList();
  }

  private static void nodes(PoolView pool, Points points) {
    for (NodeState state : EnumSet.complementOf(EnumSet.of(NodeState.UNKNOWN))) {
      long count = pool.nodes().stream().map(NodeStatus::getState).filter(state::equals).count();
      points.add((double) count, "state", Codes.of(state));
    }
  }

  private static void pool(PoolView pool, Points points) {
    PoolStatus summary = pool.summary();
    if (summary != null) {
      for (String resource : summary.getCapacity().keySet()) {
        points.add(
            inUnits(summary.getCapacity(), resource), "kind", "capacity", "resource", resource);
        points.add(inUnits(summary.getUsed(), resource), "kind", "used", "resource", resource);
      }
    }
  }

  private static void queues(PoolView pool, Points points) {
    for (QueueStatus queue : pool.queues()) {
      Map.of("used", queue.getUsed(), "guarantee", queue.getGuarantee(), "max", queue.getMax())
          .forEach(
              (kind, amounts) -> {
                for (String resource : amounts.keySet()) {
                  double amount = inUnits(amounts, resource);
                  points.add(amount, "queue", queue.getPath(), "kind", kind, "resource", resource);
                }
              });
    }
  }

  /** Cores, devices, bytes or whole units, where records hold cpu and gpu in thousandths. */
  private static double inUnits(Map<String, Long> amounts, String resource) {
    double amount = amounts.getOrDefault(resource, 0L).doubleValue();
    return resource.equals("cpu") || resource.equals("gpu") ? amount / 1000 : amount;
  }

  private GaugeSnapshot gauge(String name, String help, BiConsumer<PoolView, Points> source) {
    GaugeSnapshot.Builder gauge = GaugeSnapshot.builder().name(name).help(help);
    for (PoolView pool : view.pools()) {
      source.accept(
          pool,
          (value, labels) ->
              gauge.dataPoint(point(value, Labels.of(labels).add("pool", pool.name()))));
    }
    return gauge.build();
  }

  private static MetricSnapshot ofScheduler(String name, Map<Labels, Double> values) {
    String words = name.replaceFirst("^berth_", "").replace('_', ' ');
    if (!name.endsWith(COUNTER_SUFFIX)) {
      GaugeSnapshot.Builder gauge =
          GaugeSnapshot.builder().name(name).help("This process's " + words);
      values.forEach((labels, value) -> gauge.dataPoint(point(value, labels)));
      return gauge.build();
    }
    return CounterSnapshot.builder()
        .name(name.substring(0, name.length() - COUNTER_SUFFIX.length()))
        .help("This process's " + words + " since it started")
        .dataPoint(
            CounterDataPointSnapshot.builder()
                .value(values.getOrDefault(Labels.EMPTY, 0.0))
                .build())
        .build();
  }

  private static GaugeDataPointSnapshot point(double value, Labels labels) {
    return GaugeDataPointSnapshot.builder().value(value).labels(labels).build();
  }
}
