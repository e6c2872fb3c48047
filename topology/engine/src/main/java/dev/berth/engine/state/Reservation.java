package dev.berth.engine.state;

import static java.util.Objects.requireNonNull;

import dev.berth.avro.state.StoredReservation;
import java.util.List;

/**
 * The room that the first job in order is waiting for. A pool has at most one.
 *
 * @param startMs when the room will be free by the time limits, or {@link Time#NONE}
 */
public record Reservation(Variant holder, long startMs, List<Spot> spots) {
  static Reservation of(StoredReservation stored, Pool pool) {
    Job job = requireNonNull(pool.job(stored.getJob()));
    return new Reservation(
        job.variantAt(stored.getVariant()),
        stored.getStartMs(),
        stored.getSpots().stream().map(spot -> Spot.of(spot, job, pool.cluster)).toList());
  }

  StoredReservation toStored() {
    return new StoredReservation(
        holder.job.name, holder.index, startMs, spots.stream().map(Spot::toStored).toList());
  }
}
