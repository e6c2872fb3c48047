package dev.berth.engine.state;

import dev.berth.avro.state.ReservationKind;
import org.jspecify.annotations.Nullable;

/**
 * Which reserved room is open to a search.
 *
 * @param want whose search it is, or null for one that leaves all reserved room alone
 * @param kind the reservation that it has or would make
 */
public record ReservationAccess(@Nullable NextStart want, ReservationKind kind) {
  public static final ReservationAccess NONE = new ReservationAccess(null, ReservationKind.FURTHER);

  public static ReservationAccess of(Reservation own) {
    return new ReservationAccess(own.want(), own.kind());
  }

  /**
   * Its own is, that of work which it outranks, and a further one unless it is such itself. A plan
   * for quota looks past all, since it only asks whether and when there could be room.
   */
  public boolean opens(Reservation other) {
    if (want == null) {
      return false;
    }
    return kind == ReservationKind.QUOTA
        || want.equals(other.want())
        || want.variant().outranks(other.holder())
        || (other.kind() == ReservationKind.FURTHER
            && kind != ReservationKind.FURTHER
            && !other.holder().outranks(want.variant()));
  }

  /** Whether it may reserve room on the node, which ends any reservation there. */
  public boolean mayReserve(Node node) {
    return node.open() && (node.reservation == null || opens(node.reservation));
  }

  /** The time for {@link Node#roomFor}, of a task that would end by then. */
  public long endsBy(Node node, long endsByMs) {
    return node.reservation != null && opens(node.reservation) ? Time.NONE : endsByMs;
  }
}
