package dev.berth.simulator.replay;

import dev.berth.avro.Event;
import dev.berth.avro.NodeStatus;
import dev.berth.avro.PoolSpec;
import dev.berth.avro.QueueSpec;
import dev.berth.schemas.spec.Codes;
import dev.berth.schemas.spec.Specs;
import dev.berth.simulator.cluster.NodeSpec;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Reads a pool's events in order, and gives what went into its scheduler. */
final class PoolLog {
  /** Commands that are further apart were not in one transaction. */
  private static final long BATCH_MS = 250;

  private static final PoolSpec DEFAULTS = PoolSpec.newBuilder().build();

  final Unknowns unknowns = new Unknowns();
  final RunTimes runTimes;
  final NodeLog nodes;
  final JobLog jobs;
  final Tally actual;

  /** Inputs that the scheduler took together with the next, before it placed anything. */
  private final Set<Input> batched = Collections.newSetFromMap(new IdentityHashMap<>());

  private final Stretch stretch;
  private final List<Input> inputs = new ArrayList<>();
  private final ChangeLog changes;
  private final Set<String> queuesBeforeSettings = new TreeSet<>();
  private long sequence;
  private long startMs = NodeSpec.NEVER;
  private long lastMs;
  private long wholeSinceMs;
  private boolean cut;
  private long configuredMs = NodeSpec.NEVER;
  private long nodeTimeoutMs = DEFAULTS.getNodeTimeoutMs();

  /** The first input that no placement or end has followed yet. */
  private int undecided;

  PoolLog(Stretch stretch) {
    this.stretch = stretch;
    LoggedSpecs specs = new LoggedSpecs();
    runTimes = new RunTimes(stretch, unknowns);
    nodes = new NodeLog(inputs, unknowns, stretch);
    jobs = new JobLog(inputs, specs, nodes, runTimes, unknowns, stretch);
    changes = new ChangeLog(inputs, specs, unknowns);
    actual = new Tally(stretch);
  }

  /** {@link NodeSpec#NEVER} if there has been no event. */
  long startMs() {
    return startMs;
  }

  boolean tookTogether(Input input, Input next) {
    return next.timeMs() - input.timeMs() <= BATCH_MS && batched.contains(input);
  }

  void take(Event event) {
    long timeMs = event.getTimeMs();
    checkSequence(event);
    actual.take(event, Objects.requireNonNullElse(event.getJobId(), 0L));
    LoggedJob job = jobs.of(event);
    if (event.getSubmitted() != null) {
      noteQueue(event.getSubmitted().getSpec().getQueue());
      jobs.submitted(event);
    } else if (event.getPlaced() != null) {
      noteQueue(event.getPlaced().getQueue());
      noteBatch(job, timeMs);
      jobs.placed(event, wholeSinceMs);
      undecided = inputs.size();
    } else if (event.getRunning() != null) {
      jobs.running(event.getRunning(), timeMs);
    } else if (event.getStopping() != null) {
      jobs.stopping(event.getStopping(), timeMs);
      if (event.getStopping().getMessage().startsWith("the deadline of the drain")) {
        nodes.deadlinePassed(event.getNode(), timeMs);
      }
    } else if (event.getAttemptEnded() != null) {
      jobs.ended(event.getAttemptEnded(), timeMs, nodeTimeoutMs);
      undecided = inputs.size();
    } else if (event.getChanged() != null && job != null) {
      // A change that overtook its job's submission was held, and made before any pass.
      if (inputs.size() > undecided
          && inputs.get(inputs.size() - 1).equals(new Input.Arrival(timeMs, job))) {
        batched.add(inputs.get(inputs.size() - 1));
      }
      changes.changed(job, event.getChanged(), timeMs);
    } else if (event.getUpdate() != null && job != null) {
      changes.updateEntered(job, event.getUpdate(), timeMs);
    } else if (event.getNodeChanged() != null) {
      nodes.changed(event, wholeSinceMs, nodeTimeoutMs);
    } else if (event.getConfigured() != null) {
      inputs.add(new Input.Settings(timeMs, event.getConfigured().getSpec()));
      nodeTimeoutMs = event.getConfigured().getSpec().getNodeTimeoutMs();
      configuredMs = Math.min(configuredMs, timeMs);
    } else if (event.getRejected() != null
        && event.getJobId() == null
        && event.getJob() != null
        && stretch.contains(timeMs)) {
      unknowns.add(
          Unknowns.Kind.REFUSED, event.getJob() + ", " + Codes.of(event.getRejected().getCode()));
    }
  }

  private void checkSequence(Event event) {
    Instant time = Instant.ofEpochMilli(event.getTimeMs());
    if (startMs == NodeSpec.NEVER) {
      startMs = event.getTimeMs();
      wholeSinceMs = startMs;
      cut = event.getSequence() > 1;
      if (cut) {
        unknowns.add(
            Unknowns.Kind.LOG_START,
            "it begins with event %d at %s%s"
                .formatted(
                    event.getSequence(),
                    time,
                    startMs > stretch.sinceMs() ? ", after the stretch does" : ""));
      }
    } else if (event.getSequence() != sequence + 1) {
      wholeSinceMs = event.getTimeMs();
      // A later gap matters too: it may hide the end of something that ran in the stretch.
      unknowns.add(
          Unknowns.Kind.GAP,
          "event %d at %s is followed by event %d at %s"
              .formatted(sequence, Instant.ofEpochMilli(lastMs), event.getSequence(), time));
    }
    sequence = event.getSequence();
    lastMs = event.getTimeMs();
  }

  private void noteQueue(String path) {
    for (String queue = path;
        configuredMs == NodeSpec.NEVER && !queue.isEmpty();
        queue = Specs.parentPath(queue)) {
      queuesBeforeSettings.add(queue);
    }
  }

  /** A job that is placed only after later commands came in one transaction with them. */
  private void noteBatch(@Nullable LoggedJob placed, long timeMs) {
    int first = inputs.size();
    for (int i = first - 1; i >= undecided && timeMs - inputs.get(i).timeMs() <= BATCH_MS; i--) {
      if (inputs.get(i) instanceof Input.Arrival arrival && arrival.job() == placed) {
        first = i;
      }
    }
    for (int i = first; i < inputs.size() - 1; i++) {
      batched.add(inputs.get(i));
    }
  }

  /**
   * All inputs in the order of time.
   *
   * @param other settings that replace the pool's own from their time on
   */
  List<Input> finish(Input.@Nullable Settings other, Supplier<List<NodeStatus>> presentNodes) {
    nodes.finish(
        cut || nodes.lacksDescriptions() ? presentNodes.get() : List.of(), cut ? startMs : null);
    jobs.finish(wholeSinceMs, Math.max(lastMs, stretch.untilMs()), actual);
    List<Input> all = new ArrayList<>();
    long replacedMs = other == null ? NodeSpec.NEVER : other.timeMs();
    if (configuredMs > startMs && replacedMs > startMs) {
      List<QueueSpec> queues =
          queuesBeforeSettings.stream()
              .map(path -> QueueSpec.newBuilder().setPath(path).build())
              .toList();
      all.add(new Input.Settings(startMs, PoolSpec.newBuilder().setQueues(queues).build()));
      // A whole log with no settings is that of a pool which had the default ones.
      if (cut) {
        unknowns.add(
            Unknowns.Kind.SETTINGS,
            Instant.ofEpochMilli(Math.min(Math.min(configuredMs, replacedMs), stretch.untilMs()))
                .toString());
      }
    }
    if (other != null) {
      all.add(other);
    }
    for (Input input : inputs) {
      if (!(input instanceof Input.Settings) || input.timeMs() < replacedMs) {
        all.add(input);
      } else if (input.timeMs() > replacedMs && input.timeMs() < stretch.untilMs()) {
        unknowns.add(Unknowns.Kind.LATER_SETTINGS, "at " + Instant.ofEpochMilli(input.timeMs()));
      }
    }
    all.removeIf(input -> input.timeMs() >= stretch.untilMs());
    all.sort(Comparator.comparingLong(Input::timeMs));
    return all;
  }
}
