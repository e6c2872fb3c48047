package dev.berth.engine.status;

import static java.util.Objects.requireNonNull;

import dev.berth.avro.Heartbeat;
import dev.berth.avro.JobStatus;
import dev.berth.avro.NodeStatus;
import dev.berth.avro.PastUse;
import dev.berth.avro.PoolStatus;
import dev.berth.avro.QueueStatus;
import dev.berth.avro.SecondAttempt;
import dev.berth.avro.TaskStatus;
import dev.berth.avro.Waiting;
import dev.berth.avro.state.PastAttempt;
import dev.berth.engine.events.Words;
import dev.berth.engine.resources.Room;
import dev.berth.engine.state.Attempt;
import dev.berth.engine.state.Instance;
import dev.berth.engine.state.Instances;
import dev.berth.engine.state.Job;
import dev.berth.engine.state.JobSchedule;
import dev.berth.engine.state.JobSpecs;
import dev.berth.engine.state.Node;
import dev.berth.engine.state.Past;
import dev.berth.engine.state.Pool;
import dev.berth.engine.state.Queue;
import dev.berth.engine.state.Reservation;
import dev.berth.engine.state.Time;
import dev.berth.engine.state.Variant;
import dev.berth.schemas.spec.Specs;
import dev.berth.schemas.spec.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The records of the status topic, as the pool stands. They share no mutable part with it. */
public final class StatusViews {
  private static final int MAX_COMMAND = 200;
  private static final int MAX_USERS = 1_000;
  private static final int MAX_BLOCKERS = 20;

  private final Pool pool;

  public StatusViews(Pool pool) {
    this.pool = pool;
  }

  public JobStatus job(Job job, @Nullable Waiting waiting) {
    Instances instances = job.instances;
    JobSchedule schedule = job.schedule();
    int running = instances.runningCount();
    int healthy = instances.available();
    int idle = instances.waiting();
    int stopping = instances.stopping();
    for (Job run : job.liveRuns()) {
      running += run.instances.running().size();
      healthy += run.instances.available();
      idle += run.instances.waiting();
      stopping += run.instances.stopping();
    }

    return new JobStatus(
        job.name,
        job.id,
        job.requestId(),
        JobSpecs.shown(job),
        job.state(),
        waiting,
        instances.ids().toString(),
        instances.ids().size(),
        running,
        healthy,
        idle,
        stopping,
        instances.succeeded().size(),
        instances.failed().size(),
        instances.failed().format(Words.MAX_RANGES),
        job.starts(),
        job.stops(),
        job.failures(),
        job.preemptions(),
        schedule == null ? 0 : schedule.runs(),
        schedule != null && job.verdict() == null ? Time.orNull(schedule.nextRunMs()) : null,
        job.cronJob(),
        job.held(),
        job.gang() != null && job.gang().fellBack(),
        job.rollout() == null ? null : job.rollout().status(),
        job.submittedMs(),
        Time.orNull(job.startedMs()),
        Time.orNull(job.endedMs()),
        job.message(),
        schedule == null ? List.of() : schedule.lastRuns(),
        job.verified(),
        job.usage(),
        schedule == null ? List.of() : schedule.follows(),
        schedule == null ? null : schedule.lastSuccessMs(),
        schedule == null ? 0 : schedule.skippedRuns());
  }

  public List<TaskStatus> tasks(Job job, int from, int to) {
    List<TaskStatus> tasks = new ArrayList<>();
    Variant described = null;
    String command = "";
    for (int id = from; id < Math.min(to, job.instances.extent()); id++) {
      Instance instance = job.instances.find(id);
      if (instance != null) {
        Attempt shown = instance.shown();
        Variant variant = shown == null ? instance.variant() : shown.variant;
        if (variant != described) {
          described = variant;
          command = Text.clip(Specs.commandLine(variant.task()), MAX_COMMAND);
        }
        tasks.add(task(instance, variant.version, command));
      }
    }
    return tasks;
  }

  private static TaskStatus task(Instance instance, int version, String command) {
    Attempt attempt = instance.shown();
    SecondAttempt beside =
        instance.outgoing() == null
            ? null
            : second(attempt == instance.outgoing() ? instance.attempt() : instance.outgoing());
    PastAttempt last = instance.last();
    if (attempt != null) {
      return new TaskStatus(
          instance.id,
          instance.state(),
          version,
          command,
          attempt.id,
          attempt.node.name,
          attempt.node.info().getAddress(),
          attempt.devices,
          attempt.ports(),
          attempt.available(),
          instance.failures(),
          attempt.placedMs,
          null,
          null,
          attempt.stopCause(),
          null,
          attempt.stopping() || attempt.preparing() == null ? "" : attempt.preparing(),
          null,
          null,
          beside);
    }
    if (last == null) {
      return new TaskStatus(
          instance.id,
          instance.state(),
          version,
          command,
          null,
          null,
          null,
          List.of(),
          Map.of(),
          false,
          0,
          null,
          null,
          null,
          null,
          null,
          "",
          null,
          null,
          beside);
    }
    return new TaskStatus(
        instance.id,
        instance.state(),
        version,
        command,
        last.getId(),
        last.getNode(),
        null,
        List.of(),
        Map.of(),
        false,
        instance.failures(),
        last.getPlacedMs(),
        last.getEndedMs(),
        last.getOutcome(),
        last.getStopCause(),
        last.getExitCode(),
        last.getMessage(),
        last.getUsage(),
        null,
        beside);
  }

  private static @Nullable SecondAttempt second(@Nullable Attempt attempt) {
    return attempt == null
        ? null
        : new SecondAttempt(
            attempt.id,
            attempt.variant.version,
            attempt.state(),
            attempt.node.name,
            attempt.node.info().getAddress(),
            attempt.ports(),
            attempt.available());
  }

  public NodeStatus node(Node node) {
    List<Integer> gpuUsed = new ArrayList<>();
    for (int device = 0; device < node.empty().deviceCount(); device++) {
      gpuUsed.add(Room.DEVICE - node.free().device(device));
    }
    Set<String> reservedFor = new TreeSet<>();
    node.claims().forEach(claim -> reservedFor.add(claim.variant().job.name));
    if (node.reservation() != null) {
      reservedFor.add(node.reservation().job().name);
    }
    Heartbeat info = node.info();
    return new NodeStatus(
        node.name,
        node.state(),
        info.getIncarnation(),
        info.getAddress(),
        info.getVersion(),
        info.getLabels(),
        info.getCapacity(),
        pool.names.write(node.empty().amounts().copy().add(node.free().amounts(), -1)),
        gpuUsed,
        node.attempts().size() + node.orphans().size(),
        Time.orNull(node.drainDeadlineMs()),
        blockers(node),
        List.copyOf(reservedFor),
        info.getAbilities(),
        info.getTaskDirectory());
  }

  private static List<String> blockers(Node node) {
    String trouble = node.trouble();
    if (trouble != null && !node.lost() && (node.deaf() || !node.draining())) {
      return List.of(trouble);
    }
    if (!node.draining()) {
      return List.of();
    }
    return Stream.concat(
            node.attempts().stream()
                .map(
                    attempt ->
                        attempt.job().name + "[" + attempt.instance.id + "] " + blocker(attempt)),
            node.orphans().stream().map(orphan -> "attempt " + orphan.attemptId() + " is stopping"))
        .limit(MAX_BLOCKERS)
        .toList();
  }

  private static String blocker(Attempt attempt) {
    Job job = attempt.job();
    if (attempt.stopping()) {
      return "is stopping";
    }
    if (!job.service()) {
      return "is a batch task, which runs to its end";
    }
    if (job.everyNode()) {
      return "stops last";
    }
    if (attempt.outgoing()) {
      return "serves until its replacement has passed its watch";
    }
    if (job.verdict() != null || job.held()) {
      return "cannot move, since its job " + (job.held() ? "is held" : "starts nothing more");
    }
    if (attempt.instance.surgesTo(attempt.variant)) {
      if (attempt.instance.backoffUntilMs() != Time.NONE) {
        return "stays for now, since its replacement "
            + requireNonNull(attempt.instance.last()).getMessage();
      }
      return attempt.mayMove()
          ? "has no room on another node"
          : "waits for its turn to be replaced";
    }
    return attempt.dispensable()
        ? "has no room on another node"
        : "waits, since its job has %s down and maxUnavailable is %d"
            .formatted(Words.count(job.unavailable(), "instance"), job.spec().getMaxUnavailable());
  }

  public QueueStatus queue(Queue queue) {
    return new QueueStatus(
        queue.path,
        queue.leaf(),
        queue.closed(),
        queue.spec().getWeight(),
        queue.spec().getOrder(),
        pool.names.write(queue.guarantee()),
        pool.names.write(queue.max()),
        pool.names.write(queue.used()),
        queue.activeUsers().stream().limit(MAX_USERS).toList(),
        queue.jobs(),
        queue.runningJobs(),
        pool.reservations().stream()
            .filter(kept -> kept.account() != null && kept.account().queue() == queue)
            .map(kept -> kept.job().name)
            .distinct()
            .sorted()
            .toList());
  }

  public PastUse past(Past past) {
    return new PastUse(
        past.queue, past.user, past.mean(pool.names), past.atMs(), pool.names.write(past.used()));
  }

  PoolStatus summary() {
    Reservation reservation = pool.firstReservation();
    return new PoolStatus(
        pool.names.write(pool.cluster.capacity()),
        pool.names.write(pool.root.used()),
        pool.cluster.nodes().size(),
        pool.root.jobs(),
        pool.spec().getNodeTimeoutMs(),
        pool.spec().getPlacement(),
        reservation == null ? null : reservation.holder().job.name,
        reservation == null ? null : Time.orNull(reservation.startMs()),
        pool.spec().getHalfLifeMs());
  }
}
