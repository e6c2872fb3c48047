package dev.berth.engine.state;

import static java.util.Objects.requireNonNull;

import dev.berth.avro.Placement;
import dev.berth.avro.state.EarlyCommand;
import dev.berth.avro.state.StoredEntry;
import dev.berth.avro.state.StoredJob;
import dev.berth.avro.state.StoredOrphan;
import dev.berth.avro.state.StoredPool;
import dev.berth.avro.state.StoredSelection;
import dev.berth.schemas.spec.Specs;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Rebuilds a pool from its stored entries, through the transitions that made it. */
public final class Restorer {
  private final Pool pool;
  private final Writers write;
  private final List<StoredEntry> entries;

  private Restorer(Writers write, List<StoredEntry> entries) {
    this.pool = write.state();
    this.write = write;
    this.entries = entries;
  }

  /**
   * Fills an empty pool, and leaves nothing to settle or save.
   *
   * @param resume lets the rules work out what they derive from each live job
   */
  public static void restore(Writers write, List<StoredEntry> entries, Consumer<Job> resume) {
    new Restorer(write, entries).restore(resume);
  }

  private <T> Stream<T> all(Function<StoredEntry, @Nullable T> kind) {
    return entries.stream().map(kind).filter(Objects::nonNull);
  }

  private void restore(Consumer<Job> resume) {
    StoredPool header = all(StoredEntry::getPool).findAny().orElse(null);
    if (header == null) {
      if (pool.configured()) {
        write.queues.addDefault();
      }
      return;
    }
    pool.stored = Specs.copyFields(header, new StoredPool());
    pool.cluster.setPolicy(pool.spec().getPlacement());
    all(StoredEntry::getQueue)
        .sorted(Comparator.comparing(queue -> queue.getSpec().getPath()))
        .forEach(write.queues::put);
    write.queues.derive();
    all(StoredEntry::getNode).forEach(write.nodes::add);
    all(StoredEntry::getForgottenDrain).forEach(write.nodes::rememberDrain);
    all(StoredEntry::getOrphan).map(this::withOrder).forEach(write.nodes::addOrphan);
    // The store gives entries in any order, which must not show in the order of the status.
    pool.changes.forgetUnpublishedNodes();
    write.queues.resolveLimits();
    all(StoredEntry::getMix).forEach(demand -> pool.gpuDemand.restore(demand.getShapes()));
    all(StoredEntry::getUser)
        .forEach(user -> write.pool.setRunTimes(user.getName(), RunTimes.of(user)));
    all(StoredEntry::getEarly)
        .sorted(Comparator.comparingLong(EarlyCommand::getNumber))
        .forEach(pool.heldCommands::add);
    List<Job> live = restoreJobs().stream().filter(job -> !job.ended()).toList();
    live.forEach(write.dependencies::regate);
    all(StoredEntry::getPast).forEach(write.past::restore);
    live.forEach(resume);
    write.selections.restore(
        all(StoredEntry::getSelection)
            .sorted(Comparator.comparingLong(StoredSelection::getNumber))
            .toList());
    all(StoredEntry::getReservation)
        .map(stored -> Reservation.of(stored, pool))
        .sorted(Comparator.comparing(Reservation::key))
        .forEach(write.reservations::reserve);
    // The transitions have asked for passes and visits, but only what was due before is due.
    pool.stored = header;
    pool.changes.forgetUnsettled();
    StoredEntries.forgetUnsaved(pool.changes);
  }

  /** Format 2 kept no order, but all that an agent needs to stop the attempt. */
  private StoredOrphan withOrder(StoredOrphan stored) {
    if (stored.getOrder() == null) {
      Node node = requireNonNull(pool.cluster.node(stored.getNode()));
      stored.setOrder(
          Placement.newBuilder()
              .setPool(pool.name)
              .setNode(node.name)
              .setIncarnation(node.info().getIncarnation())
              .setAttemptId(stored.getAttemptId())
              .setJob("")
              .setJobId(0)
              .setInstance(0)
              .setInstances(0)
              .setUser("")
              .setGpuDevices(stored.getDevices())
              .build());
    }
    return stored;
  }

  private List<Job> restoreJobs() {
    JobRestorer jobs = new JobRestorer(write);
    all(StoredEntry::getSpec).forEach(jobs::addSpec);
    all(StoredEntry::getChunk).forEach(jobs::addChunk);
    all(StoredEntry::getPeers).forEach(jobs::addPeers);
    all(StoredEntry::getPage).forEach(jobs::addPage);
    return jobs.restore(
        Stream.concat(
                all(StoredEntry::getJob),
                all(StoredEntry::getPage).flatMap(page -> page.getJobs().stream()))
            .sorted(Comparator.comparingLong(StoredJob::getId))
            .toList());
  }
}
