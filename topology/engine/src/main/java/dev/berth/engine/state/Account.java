package dev.berth.engine.state;

import dev.berth.avro.Reason;
import dev.berth.engine.resources.MutableResources;
import dev.berth.engine.resources.QuotaAmounts;
import dev.berth.engine.resources.Resources;
import org.jspecify.annotations.Nullable;

/**
 * What a queue, or a user or a group in a queue, has in use and has been promised, and its maximum.
 */
public abstract sealed class Account permits Queue, UserInQueue, GroupInQueue {
  final MutableResources used = new MutableResources();
  final MutableResources leaving = new MutableResources();
  final MutableResources claimed = new MutableResources();
  final MutableResources lasting = new MutableResources();
  @Nullable Reservation reservation;
  @Nullable Past past;
  int claims;
  int jobs;

  /** The queue whose settings give the maximum. */
  public abstract Queue queue();

  public abstract QuotaAmounts max();

  /** Whether the request may be added to this use. */
  public boolean admits(Resources use, Resources request) {
    return max().admits(use, request);
  }

  public @Nullable Reservation reservation() {
    return reservation;
  }

  public Resources claimed() {
    return claimed;
  }

  /** The part of {@link #used()} that is not expected to end. */
  public Resources lasting() {
    return lasting;
  }

  /** Why work waits that would pass the maximum. */
  public abstract Reason reasonAtMax();

  /** The sum of live attempts, those still stopping included. */
  public Resources used() {
    return used;
  }

  /** The part of {@link #used()} that is about to be free. */
  public Resources leaving() {
    return leaving;
  }

  /** Live jobs. */
  public int jobs() {
    return jobs;
  }

  /** The use once what is leaving has left and what is claimed has started. It is a copy. */
  public MutableResources settled() {
    return used.copy().add(leaving, -1).add(claimed, 1);
  }

  /** The most that will be in use if nothing more is placed. */
  public Resources committed() {
    return claims == 0 ? used : settled().raiseTo(used);
  }
}
