package dev.berth.engine.state;

import dev.berth.avro.GangPeers;
import dev.berth.avro.state.StoredPeers;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;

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
    int[] ids = instances.running.stream().toArray();
    Roster roster =
        new Roster(
            new StoredPeers(
                Arrays.stream(ids).mapToObj(id -> instances.attemptOf(id).node.address()).toList(),
                gang.masterPort(),
                members.stream().map(attempt -> attempt.id).toList(),
                members.stream().map(m -> Arrays.binarySearch(ids, m.instance.id)).toList()));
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
    int rank = peers.getRanks().get(Collections.binarySearch(peers.getAttemptIds(), attempt.id));
    return new GangPeers(peers.getAddresses(), rank, peers.getMasterPort(), 0, 0, 1);
  }
}
