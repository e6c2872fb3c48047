package dev.berth.engine.state;

import dev.berth.engine.resources.MutableRoom;
import dev.berth.engine.resources.Resources;
import dev.berth.engine.resources.Room;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a job wants to start next: an instance of a variant, its gang's minimum, or the replacement
 * of a running instance, for an update or a move.
 */
public record NextStart(Variant variant, @Nullable Instance replaced) {
  public static NextStart of(Variant variant) {
    return new NextStart(variant, null);
  }

  public Job job() {
    return variant.job;
  }

  /** Whether it is a replacement that runs beside the attempt which it replaces. */
  public boolean surges() {
    return replaced != null && replaced.surgesTo(variant);
  }

  /** The instance whose room it may take. */
  public @Nullable Instance vacated() {
    return surges() ? null : replaced;
  }

  /** What it adds to its accounts. */
  public Resources request() {
    Instance vacated = vacated();
    return vacated == null
        ? variant.nextRequest()
        : variant.request().copy().add(vacated.held(), -1).raiseTo(Resources.NONE);
  }

  /** Gives the room of the attempt that it would replace to a copy of that node's room. */
  public MutableRoom withOwn(Node node, MutableRoom room) {
    Instance vacated = vacated();
    Attempt own = vacated == null ? null : vacated.attempt;
    if (own != null && own.node == node && own.lasting()) {
      room.give(own.request(), own.devices);
    }
    return room;
  }

  /** The job's spread without the instance whose room it may take. */
  public TrialSpread spread() {
    TrialSpread spread = new TrialSpread(job());
    Instance vacated = vacated();
    for (Spot spot : vacated == null ? List.<Spot>of() : vacated.spots()) {
      spread.add(spot.node(), -1);
      spread.onlyOn = job().everyNode() ? spot.node() : null;
    }
    return spread;
  }

  /** Whether any of it could go on the node once all but the services there have ended. */
  public boolean couldUse(Node node) {
    Gang gang = job().gatheringGang();
    Room room = replaced == null ? node.lasting : withOwn(node, node.lasting.copy());
    for (Variant role : gang == null ? List.of(variant) : gang.needs().keySet()) {
      if (room.fits(role.request()) && role.shape().matches(node)) {
        return true;
      }
    }
    return false;
  }

  /** Whether it may wait for tasks with no time limit. A replacement has no clock of waiting. */
  public boolean mayWaitForUnknown() {
    return replaced != null || job().hasWaitedReserveAfter;
  }
}
