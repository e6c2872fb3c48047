package dev.berth.simulator.replay;

import dev.berth.avro.Event;
import dev.berth.avro.NodeStatus;
import dev.berth.avro.PoolSpec;
import dev.berth.schemas.files.PoolFile;
import dev.berth.schemas.files.Source;
import dev.berth.schemas.spec.Durations;
import dev.berth.simulator.cluster.SimulatedCluster;
import dev.berth.simulator.scenario.Runner;
import dev.berth.simulator.scenario.Scenario;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/** The events that a scenario leaves, and when it begins and ends. */
record SimulatedLog(List<Event> events, long startMs, long endMs, List<NodeStatus> nodesAtEnd) {
  static SimulatedLog of(String scenario) {
    return of(new Source("scenario", scenario));
  }

  static SimulatedLog of(Source scenario) {
    List<Event> events = new ArrayList<>();
    List<SimulatedCluster> clusters = new ArrayList<>();
    new Runner()
        .observedBy(
            cluster -> {
              clusters.add(cluster);
              return (command, timeMs, decisions) -> events.addAll(decisions.events());
            })
        .run(Scenario.read(scenario));
    SimulatedCluster cluster = clusters.get(0);
    return new SimulatedLog(
        events,
        events.isEmpty() ? 0 : events.get(0).getTimeMs(),
        cluster.nowMs() + 1,
        cluster.engine().nodes());
  }

  SimulatedLog without(Predicate<Event> lost) {
    return new SimulatedLog(
        events.stream().filter(lost.negate()).toList(), startMs, endMs, nodesAtEnd);
  }

  SimulatedLog withNoStatus() {
    return new SimulatedLog(events, startMs, endMs, List.of());
  }

  long at(String elapsed) {
    return startMs + Durations.parseMs(elapsed);
  }

  Comparison replay() {
    return replay(new Stretch(startMs, endMs), null);
  }

  Comparison replay(Stretch stretch, String poolFile) {
    PoolReplay replay = new PoolReplay("default", stretch);
    events.forEach(replay::take);
    PoolSpec settings =
        poolFile == null ? null : PoolFile.from(new Source("pool", poolFile).document()).spec();
    return replay.run(settings, () -> nodesAtEnd, (played, total) -> {});
  }
}
