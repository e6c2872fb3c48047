package dev.berth.engine.storage;

import dev.berth.avro.state.StoredAttempt;
import dev.berth.avro.state.StoredChunk;
import dev.berth.avro.state.StoredClaim;
import dev.berth.avro.state.StoredEntry;
import dev.berth.avro.state.StoredGang;
import dev.berth.avro.state.StoredInstance;
import dev.berth.avro.state.StoredJob;
import dev.berth.avro.state.StoredMix;
import dev.berth.avro.state.StoredPool;
import dev.berth.avro.state.StoredReservation;
import dev.berth.avro.state.StoredRollout;
import dev.berth.avro.state.StoredSpec;
import dev.berth.avro.state.StoredSpot;
import dev.berth.avro.state.StoredStep;
import dev.berth.avro.state.StoredVariant;
import dev.berth.engine.io.Store;
import dev.berth.engine.model.Attempt;
import dev.berth.engine.model.Changes;
import dev.berth.engine.model.Claim;
import dev.berth.engine.model.EntryKeys;
import dev.berth.engine.model.Gang;
import dev.berth.engine.model.Instance;
import dev.berth.engine.model.Instances;
import dev.berth.engine.model.Job;
import dev.berth.engine.model.Pool;
import dev.berth.engine.model.Reservation;
import dev.berth.engine.model.Rollout;
import dev.berth.engine.model.Spot;
import dev.berth.engine.model.Template;
import dev.berth.engine.model.Time;
import dev.berth.engine.model.Variant;
import dev.berth.schemas.spec.IdSet;
import dev.berth.schemas.state.StateCodec;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Writes changed entries to the store. No entry grows with a job's size. */
public final class Saver {
  private final Pool pool;
  private final Store store;
  private final StateCodec codec = new StateCodec();

  public Saver(Pool pool, Store store) {
    this.pool = pool;
    this.store = store;
  }

  public void save() {
    Changes changes = pool.changes;
    changes.unsavedTemplates.forEach(this::saveTemplate);
    changes.unsavedTemplates.clear();
    changes.unsavedEntries.forEach(
        (key, entry) -> {
          if (entry == null) {
            store.delete(key);
          } else {
            store.put(key, codec.encode(entry));
          }
        });
    changes.unsavedEntries.clear();
    for (Job job = changes.nextUnsaved(); job != null; job = changes.nextUnsaved()) {
      if (!job.forgotten) {
        saveJob(job);
      }
    }
    if (changes.mixUnsaved) {
      put(EntryKeys.MIX, entry -> entry.setMix(new StoredMix(pool.mix.shapes())));
    }
    if (changes.reservationUnsaved) {
      saveReservation();
    }
    if (changes.poolUnsaved) {
      put(
          EntryKeys.POOL,
          entry ->
              entry.setPool(
                  new StoredPool(
                      pool.spec,
                      pool.configured,
                      pool.nowMs,
                      pool.sequence,
                      pool.lastJobId,
                      pool.lastAttemptId,
                      pool.templates.lastId,
                      pool.placementDue,
                      pool.preemptAtMs,
                      pool.preemptNotBeforeMs,
                      pool.preemptResumeAt)));
    }
    changes.mixUnsaved = false;
    changes.reservationUnsaved = false;
    changes.poolUnsaved = false;
  }

  private void put(String key, Consumer<StoredEntry> kind) {
    StoredEntry entry = new StoredEntry();
    kind.accept(entry);
    store.put(key, codec.encode(entry));
  }

  private void saveTemplate(long id, @Nullable Template template) {
    if (template == null) {
      store.delete(EntryKeys.spec(id));
    } else {
      put(EntryKeys.spec(id), entry -> entry.setSpec(new StoredSpec(id, template.task)));
    }
  }

  private void saveReservation() {
    Reservation reservation = pool.reservation;
    if (reservation == null) {
      store.delete(EntryKeys.RESERVATION);
      return;
    }
    Variant holder = reservation.holder();
    List<StoredSpot> spots = reservation.spots().stream().map(Saver::spot).toList();
    put(
        EntryKeys.RESERVATION,
        entry ->
            entry.setReservation(
                new StoredReservation(
                    holder.job.name, holder.index, reservation.startMs(), spots)));
  }

  private void saveJob(Job job) {
    IdSet chunks = job.unsavedChunks;
    for (int chunk = chunks.next(1); chunk >= 0; chunk = chunks.next(chunk + 1)) {
      StoredChunk stored = new StoredChunk(job.id, job.round, instances(job, chunk));
      put(EntryKeys.chunk(job.id, chunk), entry -> entry.setChunk(stored));
    }
    chunks.clear();
    List<StoredVariant> variants = new ArrayList<>(job.variants.size());
    job.variants.forEach(
        v -> variants.add(new StoredVariant(v.index, v.version, v.template.id, v.role)));
    StoredJob stored =
        new StoredJob(
            job.id,
            job.requestId,
            job.submittedMs,
            job.spec,
            indexes(job.base),
            variants,
            job.instances.ids.toString(),
            instances(job, 0),
            rollout(job.rollout),
            gang(job),
            job.verdict,
            job.message,
            job.startedMs,
            job.endedMs,
            job.held,
            job.round,
            job.awaited,
            job.dependencyFailed,
            job.starts,
            job.stops,
            job.failures,
            job.preemptions,
            job.runs,
            job.nextRunMs,
            job.cronJob,
            job.waitingSinceMs,
            job.fit,
            job.fitSinceMs,
            job.notified,
            job.size,
            job.publishedReason,
            job.wakeMs);
    put(EntryKeys.job(job.id), entry -> entry.setJob(stored));
  }

  private static List<Integer> indexes(List<Variant> variants) {
    List<Integer> indexes = new ArrayList<>(variants.size());
    variants.forEach(variant -> indexes.add(variant.index));
    return indexes;
  }

  private static @Nullable StoredRollout rollout(@Nullable Rollout rollout) {
    if (rollout == null) {
      return null;
    }
    return new StoredRollout(
        rollout.status,
        rollout.policy,
        rollout.previousSpec,
        indexes(rollout.previousBase),
        rollout.removed,
        rollout.resized,
        rollout.backward,
        rollout.batches,
        rollout.places,
        rollout.progressMs,
        rollout.blocked);
  }

  private static @Nullable StoredGang gang(Job job) {
    Gang gang = job.gang;
    return job.spec.getGang() == null
        ? null
        : new StoredGang(
            gang.fellBack,
            gang.failures,
            gang.charged,
            gang.waitedMs,
            gang.clockSinceMs,
            gang.domain,
            gang.masterPort);
  }

  private static List<StoredInstance> instances(Job job, int chunk) {
    List<StoredInstance> stored = new ArrayList<>();
    for (int id = chunk * Instances.CHUNK; id < (chunk + 1) * Instances.CHUNK; id++) {
      Instance instance = job.instances.find(id);
      if (instance != null) {
        stored.add(instance(instance));
      }
    }
    return stored;
  }

  private static StoredInstance instance(Instance instance) {
    Claim claim = instance.claim;
    StoredStep step =
        instance.job.inUpdate(instance)
            ? new StoredStep(
                instance.update,
                instance.step,
                index(instance.target),
                instance.touched,
                index(instance.before))
            : null;
    return new StoredInstance(
        instance.id,
        instance.variant.index,
        instance.attempt == null ? null : attempt(instance.attempt),
        claim == null ? null : new StoredClaim(spot(claim.spot()), claim.expiresMs()),
        instance.last,
        instance.succeeded,
        instance.failed,
        instance.failures,
        instance.streak,
        Time.orNull(instance.backoffUntilMs),
        instance.moving,
        step);
  }

  private static StoredAttempt attempt(Attempt attempt) {
    return new StoredAttempt(
        attempt.id,
        new StoredSpot(attempt.variant.index, attempt.node.name, attempt.devices),
        attempt.placedMs,
        Time.orNull(attempt.startedMs),
        Time.orNull(attempt.healthySinceMs),
        attempt.ports,
        attempt.reportedAt,
        attempt.stopCause,
        Time.orNull(attempt.endsByMs),
        Time.orNull(attempt.deadlineMs),
        attempt.stuck,
        attempt.disconnectAfterMs,
        attempt.instances);
  }

  private static @Nullable Integer index(@Nullable Variant variant) {
    return variant == null ? null : variant.index;
  }

  private static StoredSpot spot(Spot spot) {
    return new StoredSpot(spot.variant().index, spot.node().name, spot.devices());
  }
}
