package dev.berth.engine.state;

import dev.berth.avro.GangPeers;
import dev.berth.avro.state.StoredPeers;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * What the gang members that were placed in one pass were told of each other. It is stored once for
 * them all, until the last has ended, so that their placements can be written again.
 */
final class Roster {
  /** Its attempt ids rise. */
  final StoredPeers peers;

  int liveMembers;

  Roster(StoredPeers peers) {
    this.peers = peers;
  }

  /** Gives running members, in the order of their attempts' ids, the gang as it stands. */
  static Roster of(Gang gang, List<Attempt> members) {
    Instances instances = gang.job.instances;
    List<Attempt> running = instances.running.stream().mapToObj(instances::attemptOf).toList();
    int[] ranked = gang.ranked().copy().addAll(instances.running).stream().toArray();
    Map<Node, Integer> onNode = new HashMap<>();
    Map<Node, BitSet> taken = new HashMap<>();
    for (Attempt attempt : running) {
      onNode.merge(attempt.node, 1, Integer::sum);
      if (attempt.roster != null) {
        int localRank = attempt.roster.peersOf(attempt).getLocalRank();
        taken.computeIfAbsent(attempt.node, node -> new BitSet()).set(localRank);
      }
    }
    // Local ranks follow the ranks, around those that earlier members of the node have.
    Map<Attempt, Integer> localRanks = new HashMap<>();
    for (Attempt attempt : running) {
      if (attempt.roster == null) {
        BitSet here = taken.computeIfAbsent(attempt.node, node -> new BitSet());
        localRanks.put(attempt, here.nextClearBit(0));
        here.set(here.nextClearBit(0));
      }
    }
    Roster roster =
        new Roster(
            new StoredPeers(
                running.stream().map(attempt -> attempt.node.address()).toList(),
                gang.masterPort(),
                members.stream().map(attempt -> attempt.id).toList(),
                members.stream().map(m -> Arrays.binarySearch(ranked, m.instance.id)).toList(),
                ranked.length,
                members.stream().map(m -> localRanks.getOrDefault(m, 0)).toList(),
                members.stream().map(m -> onNode.getOrDefault(m.node, 1)).toList()));
    members.forEach(roster::enrol);
    return roster;
  }

  String key() {
    return EntryKeys.peers(peers.getAttemptIds().get(0));
  }

  void enrol(Attempt attempt) {
    attempt.roster = this;
    liveMembers++;
  }

  GangPeers peersOf(Attempt attempt) {
    int at = Collections.binarySearch(peers.getAttemptIds(), attempt.id);
    return new GangPeers(
        peers.getAddresses(),
        peers.getRanks().get(at),
        peers.getMasterPort(),
        peers.getWorldSize(),
        peers.getLocalRanks().get(at),
        peers.getLocalSizes().get(at));
  }
}
