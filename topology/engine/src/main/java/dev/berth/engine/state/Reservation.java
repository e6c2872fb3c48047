package dev.berth.engine.state;

import static java.util.Objects.requireNonNull;

import dev.berth.avro.state.ReservationKind;
import dev.berth.avro.state.StoredReservation;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What is kept for work that must wait, so that smaller work does not take it as it comes free.
 * Others may use it if their time limit ends before the holder can start. A node, like an account,
 * has at most one.
 *
 * <ul>
 *   <li>{@code FIRST}: room for the first in order that lacks only room. A pool has at most one.
 *   <li>{@code FURTHER}: room on other nodes, for work behind it that was being overtaken.
 *   <li>{@code MOVE}: room for the replacement of a running instance.
 *   <li>{@code QUOTA}: no room, but a part of an account's maximum and a place among its jobs.
 * </ul>
 *
 * @param startMs when the holder can start by the time limits, or {@link Time#NONE}. For quota that
 *     tasks with no limit hold, it is {@link Time#NEVER}
 */
public record Reservation(
    ReservationKind kind,
    NextStart want,
    long startMs,
    List<Spot> spots,
    @Nullable Account account) {
  public static Reservation ofRoom(
      ReservationKind kind, NextStart want, long startMs, List<Spot> spots) {
    return new Reservation(kind, want, startMs, spots, null);
  }

  public static Reservation ofQuota(NextStart want, long startMs, Account account) {
    return new Reservation(ReservationKind.QUOTA, want, startMs, List.of(), account);
  }

  static Reservation of(StoredReservation stored, Pool pool) {
    Job job = requireNonNull(pool.job(stored.getJob()));
    Instance replaced =
        stored.getInstance() == null ? null : job.instances.get(stored.getInstance());
    return new Reservation(
        stored.getKind(),
        new NextStart(job.variantAt(stored.getVariant()), replaced),
        stored.getStartMs(),
        stored.getSpots().stream().map(spot -> Spot.of(spot, job, pool.cluster)).toList(),
        stored.getAccount() == null ? null : job.accounts().get(stored.getAccount()));
  }

  StoredReservation toStored() {
    return new StoredReservation(
        job().name,
        holder().index,
        startMs,
        spots.stream().map(Spot::toStored).toList(),
        kind,
        want.replaced() == null ? null : want.replaced().id,
        account == null ? null : job().accounts().indexOf(account));
  }

  /** Its key in the store, by which reservations are also ordered. */
  String key() {
    if (kind == ReservationKind.FIRST) {
      return EntryKeys.RESERVATION;
    }
    int place = account == null ? -1 : job().accounts().indexOf(account);
    return EntryKeys.reservation(job().id, holder().index, kind, place);
  }

  /** Whether it has been neither released nor replaced. */
  @SuppressWarnings("ReferenceEquality") // Comparing their spots would be dear.
  public boolean stands() {
    return this == (account != null ? account.reservation : spots.get(0).node().reservation);
  }

  public Variant holder() {
    return want.variant();
  }

  public Job job() {
    return want.job();
  }
}
