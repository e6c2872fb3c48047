package dev.berth.engine.model;

import dev.berth.avro.GangPeers;
import dev.berth.avro.state.StoredPeers;
import java.util.Collections;

/**
 * What the gang members that were placed in one pass were told of each other. It is stored once for
 * them all, until the last has ended, so that their placements can be written again.
 */
public final class Roster {
  // Durable. Its attempt ids rise.
  public final StoredPeers peers;

  // Derived.
  public int liveMembers;

  public Roster(StoredPeers peers) {
    this.peers = peers;
  }

  public String key() {
    return EntryKeys.peers(peers.getAttemptIds().get(0));
  }

  public void enrol(Attempt attempt) {
    attempt.roster = this;
    liveMembers++;
  }

  public GangPeers peersOf(Attempt attempt) {
    int rank = peers.getRanks().get(Collections.binarySearch(peers.getAttemptIds(), attempt.id));
    return new GangPeers(peers.getAddresses(), rank, peers.getMasterPort(), 0, 0, 1);
  }
}
