package dev.berth.engine.preemption;

import dev.berth.engine.model.Attempt;
import dev.berth.engine.model.Instances;
import dev.berth.engine.model.Job;
import dev.berth.engine.model.Node;
import dev.berth.engine.model.Pool;
import dev.berth.engine.model.Spot;
import dev.berth.engine.model.Time;
import dev.berth.engine.model.Variant;
import dev.berth.engine.resources.Room;
import dev.berth.engine.resources.Tally;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A plan in the making: where the evictor's instances will go, and who must leave for that. */
final class Eviction {
  static final Comparator<Attempt> BY_ID = Comparator.comparingLong(attempt -> attempt.id);

  /** Preemptible jobs first, then the lowest priority, then the youngest. */
  static final Comparator<Attempt> FIRST_TO_GO =
      Comparator.comparing((Attempt attempt) -> !attempt.job().preemptible())
          .thenComparingInt(attempt -> attempt.job().spec.getPriority())
          .thenComparing(BY_ID.reversed());

  /** The fewest that are not preemptible, then the fewest in all, then by the last to go. */
  static final Comparator<Set<Attempt>> CHEAPEST =
      Comparator.<Set<Attempt>>comparingLong(
              set -> set.stream().filter(a -> !a.job().preemptible()).count())
          .thenComparingInt(Set::size)
          .thenComparing(
              (a, b) ->
                  a.isEmpty()
                      ? 0
                      : FIRST_TO_GO.compare(
                          Collections.max(a, FIRST_TO_GO), Collections.max(b, FIRST_TO_GO)));

  final List<Spot> spots = new ArrayList<>();
  Set<Attempt> victims = new TreeSet<>(BY_ID);

  private final Pool pool;
  private final Rights rights;
  private final Round round;

  Eviction(Pool pool, Rights rights, Round round) {
    this.pool = pool;
    this.rights = rights;
    this.round = round;
  }

  /**
   * What a node will have for the variant once these attempts have left and the spots are taken.
   */
  Room roomOn(Node node, Variant variant, Set<Attempt> gone) {
    Room room =
        node.spare(rights.overReservation() ? Time.NONE : variant.shape().endsBy(pool.nowMs));
    for (Attempt attempt : gone) {
      if (attempt.node == node) {
        room.give(attempt.request(), attempt.devices);
      }
    }
    for (Spot spot : spots) {
      if (spot.node() == node) {
        room.take(spot.variant().request(), spot.devices());
      }
    }
    round.work += 1 + node.attempts.size() + gone.size() + spots.size();
    return room;
  }

  /**
   * The cheapest set found that holds the victims so far and is enough, or null. It is built twice,
   * from those first to go and from the largest, since one large victim beats several small ones.
   *
   * @param candidates in the order {@link #FIRST_TO_GO}
   * @param lacking what is still missing once a set has left; null if nothing is
   */
  @Nullable Set<Attempt> cheapest(
      List<Attempt> candidates, Function<Set<Attempt>, @Nullable Tally> lacking) {
    Tally lack = lacking.apply(victims);
    if (lack == null) {
      return victims;
    }
    Set<Attempt> preferred = gather(candidates, lacking);
    if (preferred != null && preferred.size() == victims.size() + 1) {
      return preferred;
    }
    List<Attempt> largestFirst = new ArrayList<>(candidates);
    largestFirst.sort(
        Comparator.comparing((Attempt attempt) -> !attempt.job().preemptible())
            .thenComparingDouble(attempt -> -relief(attempt, lack)));
    Set<Attempt> largest = gather(largestFirst, lacking);
    return preferred == null || (largest != null && CHEAPEST.compare(largest, preferred) < 0)
        ? largest
        : preferred;
  }

  /** How much of what is lacking an attempt holds, for each attempt that would go with it. */
  private static double relief(Attempt attempt, Tally lack) {
    // Whole numbers, so that the sum does not depend on the order of the resources.
    long relief = 0;
    for (int resource = 0; resource < lack.size(); resource++) {
      if (lack.get(resource) > 0) {
        relief +=
            (long)
                Math.ceil(
                    1e9
                        * Math.min(
                            1, (double) attempt.request().get(resource) / lack.get(resource)));
      }
    }
    Job job = attempt.job();
    return (double) relief / (job.gang.binding() ? job.instances.running.size() : 1);
  }

  /** Adds candidates until nothing lacks, then spares each that turns out not to be needed. */
  private @Nullable Set<Attempt> gather(
      List<Attempt> candidates, Function<Set<Attempt>, @Nullable Tally> lacking) {
    List<Attempt> picks = new ArrayList<>();
    Set<Attempt> gone = victims;
    Tally lack = lacking.apply(gone);
    for (Attempt candidate : candidates) {
      if (lack == null) {
        break;
      }
      if (gone.contains(candidate) || relief(candidate, lack) == 0) {
        continue;
      }
      picks.add(candidate);
      Set<Attempt> more = with(picks);
      if (more == null) {
        picks.remove(picks.size() - 1);
      } else {
        gone = more;
        lack = lacking.apply(gone);
      }
    }
    if (lack != null) {
      return null;
    }
    for (int i = picks.size() - 2; i >= 0; i--) {
      Attempt spared = picks.remove(i);
      Set<Attempt> fewer = with(picks);
      if (fewer != null && lacking.apply(fewer) == null) {
        gone = fewer;
      } else {
        picks.add(i, spared);
      }
    }
    return gone;
  }

  /** The victims so far, these, and the gangs that they break; or null if that is not allowed. */
  private @Nullable Set<Attempt> with(List<Attempt> picks) {
    Set<Attempt> gone = new TreeSet<>(BY_ID);
    gone.addAll(victims);
    gone.addAll(picks);
    for (Job job :
        picks.stream().map(Attempt::job).filter(job -> job.gang.binding()).distinct().toList()) {
      Instances instances = job.instances;
      long left =
          instances.running.size() - gone.stream().filter(attempt -> attempt.job() == job).count();
      if (left + instances.succeeded.size() < job.gang.min()) {
        List<Attempt> all = instances.running.stream().mapToObj(instances::attemptOf).toList();
        if (!all.stream().allMatch(rights::oldEnough)) {
          return null;
        }
        gone.addAll(all);
      }
    }
    round.work += gone.size();
    return rights.sparesGuarantees(gone) ? gone : null;
  }
}
