package dev.berth.engine.state;

import dev.berth.avro.state.StoredGang;
import dev.berth.schemas.spec.IdSet;
import java.util.List;

/** Transitions of a gang: its timeout, its retries, its fallback and what its members are told. */
public final class GangWriter {
  private final Pool pool;
  private final ReservationWriter reservations;

  GangWriter(Pool pool, ReservationWriter reservations) {
    this.pool = pool;
    this.reservations = reservations;
  }

  private StoredGang edit(Gang gang) {
    pool.changes.save(gang.job);
    return gang.stored;
  }

  /** It is at its minimum, so its next break costs a retry and gets the whole timeout. */
  public void gathered(Gang gang) {
    if (gang.charged() || gang.stored.getWaitedMs() > 0 || gang.timeoutAtMs() != Time.NEVER) {
      edit(gang);
      gang.resetBreak();
    }
  }

  /** Lets the clock of its timeout run, or stops it with the time so far counted. */
  public void runClock(Gang gang, boolean running) {
    long sinceMs = gang.stored.getClockSinceMs();
    if (running && sinceMs == Time.NONE) {
      edit(gang).setClockSinceMs(pool.nowMs());
    } else if (!running && sinceMs != Time.NONE) {
      edit(gang).setWaitedMs(gang.stored.getWaitedMs() + pool.nowMs() - sinceMs);
      edit(gang).setClockSinceMs(Time.NONE);
    }
  }

  /** Spends a retry on the present break. */
  public void charge(Gang gang) {
    edit(gang).setCharged(true);
    edit(gang).setFailures(gang.failures() + 1);
  }

  public void fallBack(Gang gang) {
    gang.stored.setFellBack(true);
    pool.changes.touch(gang.job);
    gang.job.variants.forEach(reservations::releaseFor);
    pool.reconsider();
  }

  /** Fixes what these new members are told: the gang as it stands, and its master's port. */
  public void enrol(Gang gang, List<Attempt> members, int masterPort) {
    edit(gang).setMasterPort(masterPort);
    Instances instances = gang.job.instances;
    if (members.size() == instances.running.size()) {
      IdSet left = instances.ids.copy().removeAll(instances.succeeded).removeAll(instances.failed);
      gang.stored.setRanked(left.toString());
    }
    Roster roster = Roster.of(gang, members);
    pool.changes.store(roster.key(), entry -> entry.setPeers(roster.peers));
  }
}
