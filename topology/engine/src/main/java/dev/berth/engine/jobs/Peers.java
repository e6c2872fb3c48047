package dev.berth.engine.jobs;

import dev.berth.avro.state.StoredEntry;
import dev.berth.avro.state.StoredPeers;
import dev.berth.engine.journal.Journal;
import dev.berth.engine.model.Attempt;
import dev.berth.engine.model.Job;
import dev.berth.engine.model.Node;
import dev.berth.engine.model.Pool;
import dev.berth.engine.model.Roster;
import dev.berth.schemas.spec.IdSet;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Holds gang members' placements back until the pass is over, so that each lists all the others.
 */
final class Peers {
  /** For an agent that offers no ports. */
  private static final IdSet USUAL_PORTS = IdSet.range(29_500, 29_600);

  private final Pool pool;
  private final Journal journal;
  private final Map<Job, List<Attempt>> started = new LinkedHashMap<>();

  Peers(Pool pool, Journal journal) {
    this.pool = pool;
    this.journal = journal;
  }

  void add(Attempt attempt) {
    started.computeIfAbsent(attempt.job(), job -> new ArrayList<>()).add(attempt);
  }

  void announce() {
    if (!started.isEmpty()) {
      started.forEach(this::announce);
      started.clear();
    }
  }

  private void announce(Job job, List<Attempt> attempts) {
    Attempt first = job.instances.attemptOf(job.instances.running.first());
    if (attempts.contains(first)) {
      job.gang.masterPort = freePort(first);
      pool.changes.save(job);
    }
    Roster roster = enrol(job, attempts);
    StoredEntry entry = new StoredEntry();
    entry.setPeers(roster.peers);
    pool.changes.unsavedEntries.put(roster.key(), entry);
    attempts.forEach(journal::run);
  }

  /** Gives running members, in the order of their attempts' ids, the gang as it stands. */
  static Roster enrol(Job job, List<Attempt> attempts) {
    int[] ids = job.instances.running.stream().toArray();
    Roster roster =
        new Roster(
            new StoredPeers(
                Arrays.stream(ids)
                    .mapToObj(id -> addressOf(job.instances.attemptOf(id).node))
                    .toList(),
                job.gang.masterPort,
                attempts.stream().map(attempt -> attempt.id).toList(),
                attempts.stream()
                    .map(attempt -> Arrays.binarySearch(ids, attempt.instance.id))
                    .toList()));
    attempts.forEach(roster::enrol);
    return roster;
  }

  void remove(Attempt attempt) {
    Roster roster = attempt.roster;
    if (roster != null && --roster.liveMembers == 0) {
      pool.changes.unsavedEntries.put(roster.key(), null);
    }
  }

  private static String addressOf(Node node) {
    return node.info.getAddress().isEmpty() ? node.name : node.info.getAddress();
  }

  /** The job's id picks among the free ports, since agents on one host offer the same ones. */
  private static int freePort(Attempt first) {
    String listed = first.node.info.getGangPorts();
    IdSet offered = listed.isBlank() ? USUAL_PORTS : IdSet.parse(listed);
    IdSet free = offered.copy();
    first.node.attempts.values().forEach(other -> free.remove(other.job().gang.masterPort));
    IdSet ports = free.isEmpty() ? offered : free;
    return ports.stream().skip(first.job().id % ports.size()).findFirst().orElseThrow();
  }
}
