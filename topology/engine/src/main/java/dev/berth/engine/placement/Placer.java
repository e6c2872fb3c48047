package dev.berth.engine.placement;

import dev.berth.engine.jobs.Line;
import dev.berth.engine.jobs.Tasks;
import dev.berth.engine.model.Job;
import dev.berth.engine.model.Node;
import dev.berth.engine.model.Pool;
import dev.berth.engine.model.Reservation;
import dev.berth.engine.model.Shape;
import dev.berth.engine.model.Spot;
import dev.berth.engine.model.Time;
import dev.berth.engine.model.Variant;
import dev.berth.engine.queues.Caps;
import dev.berth.engine.queues.Order;
import dev.berth.engine.resources.Tally;
import dev.berth.engine.search.Search;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One placement pass: offers room to waiting work in order, until nothing more can start or the
 * budget is spent. The first that lacks only room gets the reservation. Once that is settled, work
 * that does not fit has no effect, so the pass may leave it out without changing any decision: it
 * stops when no waiting shape fits, and after many misses looks only at the shapes that do.
 */
public final class Placer {
  /** How many that lack room are considered for the reservation in one pass. */
  private static final int RESERVATION_TRIES = 32;

  /** A reservation that is dear to plan counts as several tries. */
  private static final int LAYOUT_WORK_PER_TRY = 20_000;

  private static final int LAYOUT_WORK_PER_TRANSITION = 150;
  private static final int MISSES_BEFORE_NARROWING = 256;

  private enum Offer {
    STARTED,
    MISSED,
    HELD_BACK,
    /** Work that was passed over may now fit, or the order has gained something. */
    START_OVER
  }

  private final Pool pool;
  private final Order order;
  private final Search search;
  private final Tasks tasks;
  private final Line line;
  private final Reservations reservations;
  private int tries;
  private @Nullable Shape lastFitting;

  public Placer(Pool pool, Order order, Search search, Tasks tasks, Line line) {
    this.pool = pool;
    this.order = order;
    this.search = search;
    this.tasks = tasks;
    this.line = line;
    this.reservations = new Reservations(pool);
  }

  public void run() {
    search.beginPass();
    boolean again = true;
    while (again && pool.budget > 0) {
      long before = pool.effort.onLayouts();
      again = startHolder(false) || walk() || startHolder(true);
      order.rewind();
      if (again) {
        // A walk that changed nothing is free, or the next pass would only repeat it.
        pool.budget -= (int) ((pool.effort.onLayouts() - before) / LAYOUT_WORK_PER_TRANSITION);
      }
    }
  }

  /** Starts the holder of the reservation if it can, and otherwise plans its room anew. */
  private boolean startHolder(boolean lastChance) {
    Reservation reservation = pool.reservation;
    if (reservation == null || pool.budget <= 0) {
      return false;
    }
    Variant holder = reservation.holder();
    if (Caps.block(holder.job, Caps.nextRequest(holder)) != null) {
      pool.reserve(null);
      return true;
    }
    List<Spot> spots = search.findNext(holder, true);
    if (spots != null && (lastChance || !challenged(holder))) {
      pool.reserve(null);
      start(holder, spots);
      return true;
    }
    if (!lastChance) {
      pool.reserve(
          spots != null ? new Reservation(holder, Time.NONE, spots) : reservations.plan(holder));
    }
    return false;
  }

  private boolean challenged(Variant holder) {
    Variant first = order.firstIn(holder.job.queue(), variant -> true);
    return first != null && outranks(first, holder);
  }

  /** Whether a variant may take the reservation, or the reserved room, from its holder. */
  private static boolean outranks(Variant variant, Variant holder) {
    return variant.job.queue() == holder.job.queue()
        && (variant.priority != holder.priority
            ? variant.priority > holder.priority
            : variant.rank < holder.rank);
  }

  /** Returns true if the walk must begin again. */
  private boolean walk() {
    Reservation reservation = pool.reservation;
    boolean open = reservation == null ? reservations.possible() : challenged(reservation.holder());
    tries = open ? RESERVATION_TRIES : 0;
    Order walked = order;
    int misses = 0;
    for (Variant next = walked.first(); next != null && pool.budget > 0; next = walked.first()) {
      Offer offer = offer(walked, next);
      if (offer == Offer.START_OVER) {
        return true;
      }
      if (offer == Offer.MISSED && tries == 0) {
        if (!anyShapeFits()) {
          break;
        }
        if (++misses == MISSES_BEFORE_NARROWING) {
          walked = narrowed();
        }
      }
    }
    return false;
  }

  private Offer offer(Order walked, Variant variant) {
    Caps.Block block = Caps.block(variant.job, Caps.nextRequest(variant));
    if (block != null) {
      walked.skip(variant, block);
      return Offer.HELD_BACK;
    }
    List<Spot> spots = search.findNext(variant, false);
    if (spots == null) {
      if (tries > 0 && contest(variant)) {
        return Offer.START_OVER;
      }
      walked.skip(variant);
      return Offer.MISSED;
    }
    for (Variant other = Caps.givesWayTo(pool, walked, variant);
        other != null;
        other = Caps.givesWayTo(pool, walked, variant)) {
      List<Spot> theirs =
          Caps.block(other.job, Caps.nextRequest(other)) == null
              ? search.findNext(other, false)
              : null;
      if (theirs != null) {
        return start(walked, other, theirs);
      }
      walked.skip(other);
    }
    return start(walked, variant, spots);
  }

  /** Lets a variant that lacks only room make or take the reservation. True if it took one. */
  private boolean contest(Variant variant) {
    tries--;
    Reservation reservation = pool.reservation;
    if (reservation != null
        && reservation.holder() != variant
        && !outranks(variant, reservation.holder())) {
      return false;
    }
    List<Spot> spots = reservation == null ? null : search.findNext(variant, true);
    if (spots != null) {
      pool.reserveNothingFor(variant.job);
      start(variant, spots);
      return true;
    }
    long before = pool.effort.onLayouts();
    Reservation planned =
        reservation != null && reservation.holder() == variant ? null : reservations.plan(variant);
    if (planned == null) {
      tries = (int) Math.max(0, tries - (pool.effort.onLayouts() - before) / LAYOUT_WORK_PER_TRY);
      return false;
    }
    pool.reserve(planned);
    tries = 0;
    return reservation != null;
  }

  private Offer start(Order walked, Variant variant, List<Spot> spots) {
    Reservation reservation = pool.reservation;
    boolean gang = variant.job.gang.gathering();
    if (reservation != null && reservation.holder() == variant) {
      pool.reserve(null);
    }
    start(variant, spots);
    if (gang || (reservation != null && pool.reservation == null)) {
      return Offer.START_OVER;
    }
    if (walked != order) {
      if (!variant.inLine && variant.job.variants.size() > 1) {
        return Offer.START_OVER;
      }
      walked.reorder(variant.job.member);
      if (!variant.inLine) {
        walked.remove(variant);
      }
    }
    return Offer.STARTED;
  }

  private void start(Variant variant, List<Spot> spots) {
    Job job = variant.job;
    if (job.rollout == null && job.parent == null && job.spec.getGang() == null) {
      pool.changes.withoutVisit(job, () -> tasks.start(spots));
    } else {
      tasks.start(spots);
    }
    if (!variant.task().getMaxPer().isEmpty()) {
      // The search has passed over the nodes that the job fills already.
      pool.budget -= job.instances.occupied / 200;
    }
    if (variant.ready.isEmpty() || job.atMaxRunning() || job.spec.getGang() != null) {
      line.refresh(job);
      pool.changes.visit(job);
    }
  }

  private boolean anyShapeFits() {
    if (lastFitting != null && lastFitting.inLine > 0 && search.fitsSomewhere(lastFitting)) {
      return true;
    }
    long mostCpu = Long.MAX_VALUE;
    List<Node> freed = pool.cluster.freedSince(pool.allFullAt);
    if (freed != null) {
      mostCpu = -1;
      for (Node node : freed) {
        mostCpu = Math.max(mostCpu, Math.max(0, node.free.amounts().get(Tally.CPU)));
      }
    }
    for (Shape shape : pool.waitingShapes) {
      if (shape.request.get(Tally.CPU) > mostCpu) {
        break;
      }
      if (shape.inLine > 0 && search.fitsSomewhere(shape)) {
        lastFitting = shape;
        return true;
      }
    }
    pool.allFullAt = pool.cluster.freeings;
    return false;
  }

  /** An order of just the work whose shape fits somewhere, unless that is a lot. */
  private Order narrowed() {
    List<Variant> fitting = new ArrayList<>();
    for (Shape shape : pool.waitingShapes) {
      if (shape.inLine > 0 && search.fitsSomewhere(shape)) {
        if (fitting.size() + shape.inLine > Pool.BUDGET) {
          return order;
        }
        shape.waiting.stream().filter(variant -> variant.inLine).forEach(fitting::add);
      }
    }
    Order narrow = new Order(pool);
    fitting.forEach(narrow::add);
    return narrow;
  }
}
