package dev.berth.engine.storage;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.berth.avro.JobSpec;
import dev.berth.avro.state.StoredAttempt;
import dev.berth.avro.state.StoredChunk;
import dev.berth.avro.state.StoredGang;
import dev.berth.avro.state.StoredInstance;
import dev.berth.avro.state.StoredJob;
import dev.berth.avro.state.StoredPeers;
import dev.berth.avro.state.StoredReservation;
import dev.berth.avro.state.StoredRollout;
import dev.berth.avro.state.StoredSpec;
import dev.berth.avro.state.StoredSpot;
import dev.berth.avro.state.StoredStep;
import dev.berth.avro.state.StoredVariant;
import dev.berth.engine.model.Accounts;
import dev.berth.engine.model.Attempt;
import dev.berth.engine.model.Claim;
import dev.berth.engine.model.Gang;
import dev.berth.engine.model.Instance;
import dev.berth.engine.model.Job;
import dev.berth.engine.model.Member;
import dev.berth.engine.model.Pool;
import dev.berth.engine.model.Reservation;
import dev.berth.engine.model.Rollout;
import dev.berth.engine.model.Roster;
import dev.berth.engine.model.Spot;
import dev.berth.engine.model.Template;
import dev.berth.engine.model.Time;
import dev.berth.engine.model.Variant;
import dev.berth.engine.queues.QueueTree;
import dev.berth.schemas.spec.IdSet;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Rebuilds jobs with their instances and attempts, and enters them in the accounts. */
final class JobLoader {
  private final Pool pool;
  private final QueueTree queues;
  private final Map<Long, Template> templates = new HashMap<>();
  private final Map<Long, List<StoredChunk>> chunks = new HashMap<>();
  private final Map<Long, Roster> rosters = new HashMap<>();
  private final List<Attempt> attempts = new ArrayList<>();

  JobLoader(Pool pool, QueueTree queues) {
    this.pool = pool;
    this.queues = queues;
  }

  void addSpec(StoredSpec spec) {
    templates.put(spec.getId(), pool.templates.restore(spec.getId(), spec.getTask()));
  }

  void addChunk(StoredChunk chunk) {
    chunks.computeIfAbsent(chunk.getJobId(), id -> new ArrayList<>()).add(chunk);
  }

  void addPeers(StoredPeers peers) {
    Roster roster = new Roster(peers);
    peers.getAttemptIds().forEach(id -> rosters.put(id, roster));
  }

  /** Returns the jobs that are live. */
  List<Job> load(List<StoredJob> stored) {
    List<Job> live = new ArrayList<>();
    // An ended job counts in no queue, and its queue may be gone.
    Member nobody = new Member(pool.root, "", null);
    for (StoredJob header : stored) {
      JobSpec spec = header.getSpec();
      boolean ended = header.getEndedMs() != Time.NONE;
      Member member =
          ended
              ? nobody
              : queues.enter(requireNonNull(pool.queues.get(spec.getQueue())), spec.getUser());
      Job job =
          new Job(header.getId(), header.getRequestId(), header.getSubmittedMs(), spec, member);
      pool.jobs.put(job.name, job);
      loadHeader(job, header);
      loadInstances(job, header);
      (ended ? pool.ended : live).add(job);
    }
    attempts.sort(Comparator.comparingLong(attempt -> attempt.id));
    attempts.forEach(attempt -> Accounts.count(pool, attempt, 1));
    return live;
  }

  private void loadHeader(Job job, StoredJob header) {
    for (StoredVariant variant : header.getVariants()) {
      Template template = requireNonNull(templates.get(variant.getSpecId()));
      pool.templates.retain(template);
      job.variants.add(
          new Variant(job, variant.getIndex(), variant.getVersion(), template, variant.getRole()));
    }
    job.base = variants(job, header.getBase());
    job.verdict = header.getVerdict();
    job.message = header.getMessage();
    job.startedMs = header.getStartedMs();
    job.endedMs = header.getEndedMs();
    job.held = header.getHeld();
    job.round = header.getRound();
    job.awaited = header.getAwaited();
    job.dependencyFailed = header.getDependencyFailed();
    job.starts = header.getStarts();
    job.stops = header.getStops();
    job.failures = header.getFailures();
    job.preemptions = header.getPreemptions();
    job.runs = header.getRuns();
    job.nextRunMs = header.getNextRunMs();
    job.cronJob = header.getCronJob();
    job.waitingSinceMs = header.getWaitingSinceMs();
    job.fit = header.getFit();
    job.fitSinceMs = header.getFitSinceMs();
    job.notified = header.getNotified();
    job.size = header.getSize();
    job.publishedReason = header.getPublishedReason();
    pool.wake(job, header.getWakeMs());
    if (header.getGang() != null) {
      loadGang(job.gang, header.getGang());
    }
    if (header.getRollout() != null) {
      job.rollout = rollout(job, header.getRollout());
    }
  }

  private static void loadGang(Gang gang, StoredGang stored) {
    gang.fellBack = stored.getFellBack();
    gang.failures = stored.getFailures();
    gang.charged = stored.getCharged();
    gang.waitedMs = stored.getWaitedMs();
    gang.clockSinceMs = stored.getClockSinceMs();
    gang.domain = stored.getDomain();
    gang.masterPort = stored.getMasterPort();
  }

  private static Rollout rollout(Job job, StoredRollout stored) {
    Rollout rollout =
        new Rollout(
            stored.getStatus(),
            stored.getPolicy(),
            stored.getPreviousSpec(),
            variants(job, stored.getPreviousBase()),
            stored.getRemoved(),
            stored.getResized());
    rollout.backward = stored.getBackward();
    rollout.batches = stored.getBatches();
    rollout.places = stored.getPlaces();
    rollout.progressMs = stored.getProgressMs();
    rollout.blocked = stored.getBlocked();
    return rollout;
  }

  private void loadInstances(Job job, StoredJob header) {
    header.getInstances().forEach(stored -> loadInstance(job, stored, job.round));
    for (StoredChunk chunk : chunks.getOrDefault(job.id, List.of())) {
      chunk.getInstances().forEach(stored -> loadInstance(job, stored, chunk.getRound()));
    }
    job.instances.include(IdSet.parse(header.getIds()));
    if (job.instances.occupied > 0) {
      pool.countRunning(job, 1);
    }
  }

  private void loadInstance(Job job, StoredInstance stored, int round) {
    Instance instance = job.instances.get(stored.getId());
    instance.variant = variant(job, stored.getVariant());
    instance.last = stored.getLast();
    instance.succeeded = stored.getSucceeded();
    instance.failed = stored.getFailed();
    instance.failures = stored.getFailures();
    instance.streak = stored.getStreak();
    instance.backoffUntilMs = requireNonNullElse(stored.getBackoffUntilMs(), Time.NONE);
    instance.moving = stored.getMoving();
    if (round < job.round) {
      instance.forgive();
    }
    StoredStep step = stored.getStep();
    if (step != null && job.rollout != null && step.getUpdate() == job.rollout.status.getNumber()) {
      instance.update = step.getUpdate();
      instance.step = step.getStep();
      instance.target = step.getTarget() == null ? null : variant(job, step.getTarget());
      instance.touched = step.getTouched();
      instance.before = step.getBefore() == null ? null : variant(job, step.getBefore());
    }
    if (stored.getAttempt() != null) {
      instance.attempt = attempt(instance, stored.getAttempt());
      attempts.add(instance.attempt);
    }
    if (stored.getClaim() != null) {
      Spot spot = spot(job, stored.getClaim().getSpot());
      instance.claim =
          new Claim(spot.variant(), spot.node(), spot.devices(), stored.getClaim().getExpiresMs());
      Accounts.count(pool, instance.claim, 1);
      pool.claimants.add(job);
    }
    job.instances.file(instance, true);
  }

  private Attempt attempt(Instance instance, StoredAttempt stored) {
    Spot spot = spot(instance.job, stored.getSpot());
    Attempt attempt =
        new Attempt(
            stored.getId(),
            instance,
            spot.variant(),
            spot.node(),
            spot.devices(),
            stored.getPlacedMs());
    attempt.startedMs = requireNonNullElse(stored.getStartedMs(), Time.NONE);
    attempt.healthySinceMs = requireNonNullElse(stored.getHealthySinceMs(), Time.NONE);
    attempt.ports = stored.getPorts();
    attempt.reportedAt = stored.getReportedAt();
    attempt.stopCause = stored.getStopCause();
    attempt.endsByMs = requireNonNullElse(stored.getEndsByMs(), Time.NEVER);
    attempt.deadlineMs = requireNonNullElse(stored.getDeadlineMs(), Time.NEVER);
    attempt.stuck = stored.getStuck();
    attempt.disconnectAfterMs = stored.getDisconnectAfterMs();
    if (stored.getInstances() > 0) {
      attempt.instances = stored.getInstances();
    }
    Roster roster = rosters.get(attempt.id);
    if (roster != null) {
      roster.enrol(attempt);
    }
    return attempt;
  }

  Reservation reservation(StoredReservation stored) {
    Job job = requireNonNull(pool.jobs.get(stored.getJob()));
    List<Spot> spots = stored.getSpots().stream().map(spot -> spot(job, spot)).toList();
    return new Reservation(variant(job, stored.getVariant()), stored.getStartMs(), spots);
  }

  private Spot spot(Job job, StoredSpot stored) {
    return new Spot(
        variant(job, stored.getVariant()),
        requireNonNull(pool.cluster.nodes.get(stored.getNode())),
        stored.getDevices());
  }

  private static List<Variant> variants(Job job, List<Integer> indexes) {
    return indexes.stream().map(index -> variant(job, index)).toList();
  }

  private static Variant variant(Job job, int index) {
    for (Variant variant : job.variants) {
      if (variant.index == index) {
        return variant;
      }
    }
    throw new IllegalStateException("job " + job.name + " has no variant " + index);
  }
}
