package dev.berth.engine.jobs;

import dev.berth.avro.state.Fit;
import dev.berth.engine.model.Instances;
import dev.berth.engine.model.Job;
import dev.berth.engine.model.Member;
import dev.berth.engine.model.Pool;
import dev.berth.engine.model.Queue;
import dev.berth.engine.model.Shape;
import dev.berth.engine.model.Time;
import dev.berth.engine.model.Variant;
import dev.berth.engine.queues.Order;
import dev.berth.engine.queues.QueueTree;
import dev.berth.engine.queues.ShortOrder;
import dev.berth.engine.resources.Tally;
import dev.berth.engine.search.Satisfiability;
import dev.berth.schemas.spec.IdSet;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Works out from a job's state what of it waits, whether that could ever fit, whether it is in the
 * pool's order, and whether its user is active. All of that is derived, so a job that has ended can
 * leave nothing behind.
 */
public final class Line {
  private final Pool pool;
  private final Order order;
  private final QueueTree queues;
  private final Satisfiability satisfiability;
  private long judgedAt = -1;

  public Line(Pool pool, Order order, QueueTree queues, Satisfiability satisfiability) {
    this.pool = pool;
    this.order = order;
    this.queues = queues;
    this.satisfiability = satisfiability;
  }

  /** Judges waiting work again if nodes or queues have changed. It costs time by waiting shapes. */
  public void rejudge() {
    if (judgedAt == pool.cluster.version && !pool.limitsStale) {
      return;
    }
    judgedAt = pool.cluster.version;
    pool.limitsStale = false;
    Set<Job> affected = new LinkedHashSet<>(pool.waitingGangs);
    for (Shape shape : pool.waitingShapes) {
      if (pool.cluster.judge(shape) != shape.fit) {
        shape.waiting.forEach(variant -> affected.add(variant.job));
      }
    }
    Set<Queue> outgrown = new HashSet<>(queues.resolveLimits());
    if (!outgrown.isEmpty()) {
      outgrown.forEach(queue -> queue.largestWaiting = new Tally());
      pool.waitingJobs.stream().filter(job -> under(outgrown, job)).forEach(affected::add);
    }
    order.reorderAll();
    affected.forEach(this::refreshAndWake);
  }

  private static boolean under(Set<Queue> queues, Job job) {
    for (Queue queue = job.queue(); queue != null; queue = queue.parent) {
      if (queues.contains(queue)) {
        return true;
      }
    }
    return false;
  }

  /** Refreshes a job, and leaves it to the job's timer to bring its durable fields up to date. */
  public void refreshAndWake(Job job) {
    refresh(job);
    if (job.judged != job.fit || waitsForRoom(job) != (job.waitingSinceMs != Time.NONE)) {
      pool.wakeBy(job, pool.nowMs);
    } else {
      // The pool's settings may have changed since its timer was stored.
      pool.wakeBy(job, Math.min(nextClockMs(job), Returns.dueMs(pool, job)));
    }
  }

  private static boolean waitsForRoom(Job job) {
    return job.inLine || job.instances.expected > 0;
  }

  /** Refreshes a job and runs its clock of waiting. Returns when the clock next matters. */
  public long advance(Job job) {
    if (job.waitingSinceMs == Time.NONE) {
      job.waitingSinceMs = pool.nowMs;
    }
    refresh(job);
    if (!waitsForRoom(job)) {
      job.waitingSinceMs = Time.NONE;
    }
    return nextClockMs(job);
  }

  private long nextClockMs(Job job) {
    if (job.waitingSinceMs == Time.NONE) {
      return Time.NEVER;
    }
    return Math.min(
        ahead(ShortOrder.agedMs(job)), Math.min(ahead(mayPreemptMs(job)), ahead(patientMs(job))));
  }

  private long ahead(long timeMs) {
    return timeMs > pool.nowMs ? timeMs : Time.NEVER;
  }

  private long mayPreemptMs(Job job) {
    return Time.after(job.waitingSinceMs, pool.spec.getPreemptAfterMs());
  }

  private long patientMs(Job job) {
    return Time.after(job.waitingSinceMs, pool.spec.getReserveAfterMs());
  }

  public void refresh(Job job) {
    boolean live = job.verdict == null;
    boolean waits = false;
    job.judged = Fit.FITS;
    for (Variant variant : job.variants) {
      setWaiting(variant, live && (!variant.ready.isEmpty() || variant.backingOff > 0));
      variant.fit = variant.waiting ? satisfiability.judge(variant) : Fit.FITS;
      job.judged = worse(job.judged, variant.fit);
      if (variant.waiting) {
        variant.shape().fit = pool.cluster.judge(variant.shape());
        waits = true;
      }
    }
    boolean gathering = live && job.gang.gathering();
    Variant lead = gathering ? leadOfGang(job) : null;
    if (job.spec.getGang() != null) {
      keep(pool.waitingGangs, job, gathering);
    }
    boolean active = false;
    job.inLine = false;
    for (Variant variant : job.variants) {
      boolean wants =
          variant.waiting
              && !variant.ready.isEmpty()
              && variant.fit != Fit.UNSATISFIABLE
              && !job.paused()
              && (!gathering || job.gang.fit != Fit.UNSATISFIABLE);
      setInLine(variant, wants && (gathering ? variant == lead : !job.atMaxRunning()));
      active |= wants;
      job.inLine |= variant.inLine;
    }
    setActive(job, active || (live && job.instances.expected > 0));
    keep(pool.waitingJobs, job, waits || job.instances.expected > 0);
    setPatience(job);
  }

  /**
   * Judges a gathering gang, and returns the variant that stands in line for it if it may start.
   */
  private @Nullable Variant leadOfGang(Job job) {
    Instances instances = job.instances;
    IdSet members = job.gang.members();
    if (members.size() + instances.succeeded.size() < job.gang.min()) {
      return null;
    }
    job.gang.fit = satisfiability.ofGang(job);
    job.judged = worse(job.judged, job.gang.fit);
    boolean free =
        instances.occupied == 0
            && instances.backingOff.isEmpty()
            && job.gang.needs().keySet().stream().allMatch(v -> v.fit != Fit.UNSATISFIABLE);
    return free ? job.baseVariant(members.first()) : null;
  }

  private static Fit worse(Fit a, Fit b) {
    return a.compareTo(b) >= 0 ? a : b;
  }

  private static void keep(Set<Job> jobs, Job job, boolean in) {
    if (in) {
      jobs.add(job);
    } else {
      jobs.remove(job);
    }
  }

  private void setWaiting(Variant variant, boolean waiting) {
    Shape shape = variant.shape();
    if (waiting) {
      for (Queue queue = variant.job.queue(); queue.parent != null; queue = queue.parent) {
        queue.largestWaiting.raiseTo(shape.request);
      }
    }
    if (waiting == variant.waiting) {
      return;
    }
    variant.waiting = waiting;
    if (waiting && shape.waiting.add(variant) && shape.waiting.size() == 1) {
      pool.waitingShapes.add(shape);
    } else if (!waiting && shape.waiting.remove(variant) && shape.waiting.isEmpty()) {
      pool.waitingShapes.remove(shape);
    }
  }

  private void setInLine(Variant variant, boolean inLine) {
    int priority = variant.job.spec.getPriority();
    double rank = inLine ? ShortOrder.rank(pool, variant.job) : 0;
    if (inLine == variant.inLine
        && (!inLine || (priority == variant.priority && rank == variant.rank))) {
      return;
    }
    Shape shape = variant.shape();
    if (variant.inLine) {
      order.remove(variant);
      pool.countInLine(variant, -1);
    }
    variant.inLine = inLine;
    if (inLine) {
      variant.priority = priority;
      variant.rank = rank;
      order.add(variant);
      pool.countInLine(variant, 1);
      pool.allFullAt = Math.min(pool.allFullAt, shape.fullAt);
      pool.reconsider();
    } else if (pool.reservation != null && pool.reservation.holder() == variant) {
      pool.reserve(null);
      pool.reconsider();
    }
  }

  private void setActive(Job job, boolean active) {
    if (active == job.active) {
      return;
    }
    job.active = active;
    for (Member member = job.member; member != null; member = member.parent) {
      member.activeJobs += active ? 1 : -1;
      if (member.activeJobs == 0) {
        member.queue.activeMembers.remove(member.user);
      } else if (active && member.activeJobs == 1) {
        member.queue.activeMembers.put(member.user, member);
      }
    }
    pool.changes.publish(job.queue());
    pool.changes.reasonsStale = true;
  }

  private void setPatience(Job job) {
    boolean mayPreempt = job.inLine && mayPreemptMs(job) <= pool.nowMs;
    boolean patient = job.inLine && patientMs(job) <= pool.nowMs;
    if ((mayPreempt && !job.mayPreempt) || (patient && !job.patient)) {
      pool.reconsider();
    }
    pool.jobsThatMayPreempt += Boolean.compare(mayPreempt, job.mayPreempt);
    pool.patientJobs += Boolean.compare(patient, job.patient);
    job.mayPreempt = mayPreempt;
    job.patient = patient;
  }
}
