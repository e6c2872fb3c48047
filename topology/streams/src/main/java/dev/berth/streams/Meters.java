package dev.berth.streams;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;

/** What one scheduler has done since it started. Work that was aborted and redone counts twice. */
final class Meters {
  final LongAdder commands = new LongAdder();
  final LongAdder placements = new LongAdder();
  final LongAdder rejections = new LongAdder();
  final LongAdder forwarded = new LongAdder();
  final LongAdder passes = new LongAdder();
  final LongAdder passNs = new LongAdder();
  final LongAdder partitions = new LongAdder();
  final LongAdder parked = new LongAdder();

  Map<String, Double> read() {
    Map<String, Double> values = new LinkedHashMap<>();
    values.put("berth_scheduler_commands_total", commands.doubleValue());
    values.put("berth_scheduler_placements_total", placements.doubleValue());
    values.put("berth_scheduler_rejections_total", rejections.doubleValue());
    values.put("berth_scheduler_forwarded_total", forwarded.doubleValue());
    values.put("berth_scheduler_passes_total", passes.doubleValue());
    values.put("berth_scheduler_pass_seconds_total", passNs.doubleValue() / 1e9);
    values.put("berth_scheduler_partitions", partitions.doubleValue());
    values.put("berth_scheduler_parked_records", parked.doubleValue());
    return values;
  }
}
