package dev.berth.engine.storage;

import static java.util.Objects.requireNonNull;

import dev.berth.avro.Placement;
import dev.berth.avro.state.EarlyCommand;
import dev.berth.avro.state.StoredEntry;
import dev.berth.avro.state.StoredJob;
import dev.berth.avro.state.StoredOrphan;
import dev.berth.avro.state.StoredPool;
import dev.berth.engine.io.NewerFormatException;
import dev.berth.engine.io.Store;
import dev.berth.engine.jobs.Lifecycle;
import dev.berth.engine.jobs.Line;
import dev.berth.engine.model.Job;
import dev.berth.engine.model.Node;
import dev.berth.engine.model.Orphan;
import dev.berth.engine.model.Pool;
import dev.berth.engine.nodes.Nodes;
import dev.berth.engine.queues.QueueTree;
import dev.berth.engine.updates.Updater;
import dev.berth.schemas.state.StateCodec;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Rebuilds a pool from its store. It decides nothing, emits nothing and leaves nothing unsaved. */
public final class Loader {
  private final Pool pool;
  private final QueueTree queues;
  private final Nodes nodes;
  private final Line line;
  private final Lifecycle lifecycle;
  private final List<StoredEntry> entries = new ArrayList<>();

  public Loader(Pool pool, QueueTree queues, Nodes nodes, Line line, Lifecycle lifecycle) {
    this.pool = pool;
    this.queues = queues;
    this.nodes = nodes;
    this.line = line;
    this.lifecycle = lifecycle;
  }

  static StoredEntry decode(StateCodec codec, String pool, String key, byte[] bytes) {
    StoredEntry entry = codec.decode(bytes);
    if (entry == null) {
      throw new NewerFormatException(pool, key);
    }
    return entry;
  }

  private <T> Stream<T> all(Function<StoredEntry, @Nullable T> kind) {
    return entries.stream().map(kind).filter(Objects::nonNull);
  }

  /** Returns the commands that were waiting for their jobs. */
  public List<EarlyCommand> load(Store store) {
    StateCodec codec = new StateCodec();
    store.forEach((key, bytes) -> entries.add(decode(codec, pool.name, key, bytes)));
    StoredPool header = all(StoredEntry::getPool).findAny().orElse(null);
    if (header == null) {
      if (pool.configured) {
        queues.addDefault();
      }
      return List.of();
    }
    loadHeader(header);
    all(StoredEntry::getQueue)
        .sorted(Comparator.comparing(queue -> queue.getSpec().getPath()))
        .forEach(queue -> queues.put(queue.getSpec(), queue.getRemoved()));
    queues.markLeaves();
    loadNodes();
    all(StoredEntry::getMix).forEach(mix -> pool.mix.restore(mix.getShapes()));
    all(StoredEntry::getUser)
        .forEach(user -> pool.runTimesMs.put(user.getName(), user.getRunTimesMs()));
    line.rejudge();
    JobLoader jobs = new JobLoader(pool, queues);
    all(StoredEntry::getSpec).forEach(jobs::addSpec);
    all(StoredEntry::getChunk).forEach(jobs::addChunk);
    all(StoredEntry::getPeers).forEach(jobs::addPeers);
    List<Job> live =
        jobs.load(
            all(StoredEntry::getJob).sorted(Comparator.comparingLong(StoredJob::getId)).toList());
    live.forEach(this::resume);
    all(StoredEntry::getReservation)
        .forEach(reservation -> pool.reserve(jobs.reservation(reservation)));
    // Lining the jobs up has asked for a pass, but one is due only if it was before.
    pool.placementDue = header.getPlacementDue();
    pool.preemptAtMs = header.getPreemptAtMs();
    pool.changes.forgetUnsaved();
    return all(StoredEntry::getEarly)
        .sorted(Comparator.comparingLong(EarlyCommand::getNumber))
        .toList();
  }

  private void loadHeader(StoredPool header) {
    pool.spec = header.getSpec();
    pool.configured = header.getConfigured();
    pool.nowMs = header.getNowMs();
    pool.sequence = header.getSequence();
    pool.lastJobId = header.getLastJobId();
    pool.lastAttemptId = header.getLastAttemptId();
    pool.templates.lastId = header.getLastSpecId();
    pool.preemptNotBeforeMs = header.getPreemptNotBeforeMs();
    pool.preemptResumeAt = header.getPreemptResumeAt();
    pool.cluster.setPolicy(pool.spec.getPlacement());
  }

  private void loadNodes() {
    all(StoredEntry::getNode)
        .forEach(
            stored -> {
              Node node = new Node(stored.getInfo());
              pool.cluster.alter(
                  node,
                  () -> {
                    node.lost = stored.getLost();
                    node.draining = stored.getDraining();
                    node.drainDeadlineMs = stored.getDrainDeadlineMs();
                    node.deaf = stored.getDeaf();
                  });
              nodes.restore(node);
            });
    all(StoredEntry::getOrphan)
        .forEach(
            stored -> {
              Node node = requireNonNull(pool.cluster.nodes.get(stored.getNode()));
              nodes.addOrphan(
                  new Orphan(node, pool.names.read(stored.getResources()), order(node, stored)));
            });
  }

  /** Formats 1 and 2 kept no order, but all that an agent needs to stop the attempt. */
  private Placement order(Node node, StoredOrphan stored) {
    if (stored.getOrder() != null) {
      return stored.getOrder();
    }
    return Placement.newBuilder()
        .setPool(pool.name)
        .setNode(node.name)
        .setIncarnation(node.info.getIncarnation())
        .setAttemptId(stored.getAttemptId())
        .setJob("")
        .setJobId(0)
        .setInstance(0)
        .setInstances(0)
        .setUser("")
        .setGpuDevices(stored.getDevices())
        .build();
  }

  private void resume(Job job) {
    line.refreshAndWake(job);
    lifecycle.listAsDependent(job);
    if (job.cronJob != null) {
      requireNonNull(pool.jobs.get(job.cronJob)).adopt(job);
    }
    if (Updater.awaitsPass(job) || !job.instances.onDrainingNodes.isEmpty()) {
      pool.movers.add(job);
    }
  }
}
