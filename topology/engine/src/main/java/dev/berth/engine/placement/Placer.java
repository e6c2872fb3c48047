package dev.berth.engine.placement;

import dev.berth.avro.Reason;
import dev.berth.engine.jobs.Attempts;
import dev.berth.engine.jobs.WaitingJobs;
import dev.berth.engine.queues.QueueLimits;
import dev.berth.engine.resources.Resources;
import dev.berth.engine.search.NodeSearch;
import dev.berth.engine.state.FairOrder;
import dev.berth.engine.state.Job;
import dev.berth.engine.state.Node;
import dev.berth.engine.state.Pool;
import dev.berth.engine.state.Reservation;
import dev.berth.engine.state.Shape;
import dev.berth.engine.state.Spot;
import dev.berth.engine.state.Time;
import dev.berth.engine.state.Variant;
import dev.berth.engine.state.Writers;
import dev.berth.engine.work.Bound;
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

  /** A reservation that is dear to plan counts as several tries. */
  private static final int LAYOUT_WORK_PER_TRY = 20_000;

  private static final int LAYOUT_WORK_PER_TRANSITION = 150;

  private enum Offer {
    STARTED,
    MISSED,
    HELD_BACK,
    /** Work that was passed over may now fit, or the order has gained something. */
    START_OVER
  }

  private final Writers write;
  private final Pool pool;
  private final FairOrder order;
  private final NodeSearch search;
  private final Attempts attempts;
  private final WaitingJobs waitingJobs;
  private final Reservations reservations;
  private int tries;
  private @Nullable Shape lastFitting;

  public Placer(Writers write, NodeSearch search, Attempts attempts, WaitingJobs waitingJobs) {
    this.write = write;
    this.pool = write.state();
    this.order = pool.order;
    this.search = search;
    this.attempts = attempts;
    this.waitingJobs = waitingJobs;
    this.reservations = new Reservations(pool);
  }

  public void run() {
    search.beginPass();
    boolean again = true;
    while (again && pool.budget.anyLeft()) {
      long before = pool.effort.onLayouts();
      again = startHolder(false) || walk() || startHolder(true);
      order.rewind();
      if (again) {
        // A walk that changed nothing is free, or the next pass would only repeat it.
        pool.budget.spend((pool.effort.onLayouts() - before) / LAYOUT_WORK_PER_TRANSITION);
      }
    }
  }

  /** Starts the holder of the reservation if it can, and otherwise plans its room anew. */
  private boolean startHolder(boolean lastChance) {
    Reservation reservation = pool.reservation();
    if (reservation == null || !pool.budget.anyLeft()) {
      return false;
    }
    Variant holder = reservation.holder();
    if (QueueLimits.block(holder) != null) {
      write.pool.reserve(null);
      return true;
    }
    List<Spot> spots = search.findNext(holder, true);
    if (spots != null && (lastChance || !challenged(holder))) {
      write.pool.reserve(null);
      start(holder, spots);
      return true;
    }
    if (!lastChance) {
      write.pool.reserve(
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
        && (variant.priority() != holder.priority()
            ? variant.priority() > holder.priority()
            : variant.rank() < holder.rank());
  }

  /** Returns true if the walk must begin again. */
  private boolean walk() {
    Reservation reservation = pool.reservation();
    boolean open = reservation == null ? reservations.possible() : challenged(reservation.holder());
    tries = open ? pool.bounds.of(Bound.RESERVATION_TRIES) : 0;
    FairOrder walked = order;
    int misses = 0;
    for (Variant next = walked.first();
        next != null && pool.budget.anyLeft();
        next = walked.first()) {
      Offer offer = offer(walked, next);
      if (offer == Offer.START_OVER) {
        return true;
      }
      if (offer == Offer.MISSED && tries == 0) {
        if (!anyShapeFits()) {
          break;
        }
        if (++misses == pool.bounds.of(Bound.MISSES_BEFORE_NARROWING)) {
          walked = narrowed();
        }
      }
    }
    return false;
  }

  private Offer offer(FairOrder walked, Variant variant) {
    QueueLimits.Block block = QueueLimits.block(variant);
    if (block != null) {
      if (block.reason() == Reason.JOB_LIMIT) {
        walked.skip(variant);
      } else {
        walked.skip(variant, block.account());
      }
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
    for (Variant other = QueueLimits.givesWayTo(pool, walked, variant);
        other != null;
        other = QueueLimits.givesWayTo(pool, walked, variant)) {
      List<Spot> theirs = QueueLimits.block(other) == null ? search.findNext(other, false) : null;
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
    Reservation reservation = pool.reservation();
    if (reservation != null
        && reservation.holder() != variant
        && !outranks(variant, reservation.holder())) {
      return false;
    }
    List<Spot> spots = reservation == null ? null : search.findNext(variant, true);
    if (spots != null) {
      write.pool.reserveNothingFor(variant.job);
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
    write.pool.reserve(planned);
    tries = 0;
    return reservation != null;
  }

  private Offer start(FairOrder walked, Variant variant, List<Spot> spots) {
    Reservation reservation = pool.reservation();
    boolean gang = variant.job.gathering();
    if (reservation != null && reservation.holder() == variant) {
      write.pool.reserve(null);
    }
    start(variant, spots);
    if (gang || (reservation != null && pool.reservation() == null)) {
      return Offer.START_OVER;
    }
    if (walked != order) {
      if (!variant.inLine() && variant.job.variants().size() > 1) {
        return Offer.START_OVER;
      }
      walked.follow(variant);
    }
    return Offer.STARTED;
  }

  private void start(Variant variant, List<Spot> spots) {
    Job job = variant.job;
    if (job.rollout() == null && job.parent() == null && job.spec().getGang() == null) {
      pool.changes.withoutVisit(job, () -> attempts.start(spots));
    } else {
      attempts.start(spots);
    }
    if (!variant.task().getMaxPer().isEmpty()) {
      // The search has passed over the nodes that the job fills already.
      pool.budget.spend(job.instances.occupied() / 200);
    }
    if (variant.ready().isEmpty() || job.atMaxRunning() || job.spec().getGang() != null) {
      waitingJobs.refresh(job);
      pool.changes.visit(job);
    }
  }

  private boolean anyShapeFits() {
    if (lastFitting != null && lastFitting.inLine() > 0 && search.fitsSomewhere(lastFitting)) {
      return true;
    }
    long mostCpu = Long.MAX_VALUE;
    List<Node> freed = pool.cluster.freedSince(pool.backlog.allFullAt());
    if (freed != null) {
      mostCpu = -1;
      for (Node node : freed) {
        mostCpu = Math.max(mostCpu, Math.max(0, node.free().amounts().get(Resources.CPU)));
      }
    }
    for (Shape shape : pool.backlog.shapes()) {
      if (shape.request.get(Resources.CPU) > mostCpu) {
        break;
      }
      if (shape.inLine() > 0 && search.fitsSomewhere(shape)) {
        lastFitting = shape;
        return true;
      }
    }
    write.backlog.noteAllFull();
    return false;
  }

  /** An order of just the work whose shape fits somewhere, unless that is a lot. */
  private FairOrder narrowed() {
    List<Variant> fitting = new ArrayList<>();
    for (Shape shape : pool.backlog.shapes()) {
      if (shape.inLine() > 0 && search.fitsSomewhere(shape)) {
        if (fitting.size() + shape.inLine() > pool.bounds.of(Bound.STEP)) {
          return order;
        }
        shape.waiting().stream().filter(variant -> variant.inLine()).forEach(fitting::add);
      }
    }
    return order.narrowedTo(fitting);
  }
}
