package dev.berth.engine.jobs;

import dev.berth.engine.events.Journal;
import dev.berth.engine.state.Attempt;
import dev.berth.engine.state.Gang;
import dev.berth.engine.state.GangWriter;
import dev.berth.engine.state.Instances;
import dev.berth.schemas.spec.IdSet;
import dev.berth.schemas.spec.Ids;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Holds gang members' placements back until the pass is over, so that each lists all the others.
 */
final class GangRosters {
  /** For an agent that offers no ports. */
  private static final Ids USUAL_PORTS = IdSet.range(29_500, 29_600);

  private final GangWriter gangs;
  private final Journal journal;
  private final Map<Gang, List<Attempt>> started = new LinkedHashMap<>();

  GangRosters(GangWriter gangs, Journal journal) {
    this.gangs = gangs;
    this.journal = journal;
  }

  void add(Gang gang, Attempt attempt) {
    started.computeIfAbsent(gang, unused -> new ArrayList<>()).add(attempt);
  }

  void announce() {
    if (!started.isEmpty()) {
      started.forEach(this::announce);
      started.clear();
    }
  }

  private void announce(Gang gang, List<Attempt> members) {
    Instances instances = gang.job.instances;
    Attempt first = instances.attemptOf(instances.running().first());
    gangs.enrol(gang, members, members.contains(first) ? freePort(first) : gang.masterPort());
    members.forEach(journal::run);
  }

  /** The job's id picks among the free ports, since agents on one host offer the same ones. */
  private static int freePort(Attempt first) {
    String listed = first.node.info().getGangPorts();
    Ids offered = listed.isBlank() ? USUAL_PORTS : IdSet.parse(listed);
    IdSet free = offered.copy();
    for (Attempt other : first.node.attempts()) {
      Gang gang = other.job().gang();
      if (gang != null) {
        free.remove(gang.masterPort());
      }
    }
    Ids ports = free.isEmpty() ? offered : free;
    return ports.stream().skip(first.job().id % ports.size()).findFirst().orElseThrow();
  }
}
