package dev.berth.engine.state;

import dev.berth.avro.TaskSpec;
import dev.berth.avro.state.Fit;
import dev.berth.avro.state.StoredVariant;
import dev.berth.engine.resources.Resources;
import dev.berth.schemas.spec.IdSet;
import dev.berth.schemas.spec.Ids;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The instances of one job that share a spec. It is what waits in line. */
public final class Variant {
  private static final Map<String, Integer> ONE_ON_A_NODE = Map.of("node", 1);

  public final Job job;
  public final int version;
  public final @Nullable String role;

  /** Rises within a job, and is never reused while an instance refers to it. */
  final int index;

  Template template;

  /** As in {@link StoredVariant}. A job that has succeeded has none left. */
  byte @Nullable [] input;

  int inputApart;

  // Derived.
  Shape shape;
  final IdSet ready = new IdSet();
  int backingOff;
  boolean waiting;
  Fit fit = Fit.FITS;
  boolean inLine;
  int priority;
  double rank;

  Variant(Job job, int index, int version, Template template, @Nullable String role, Shape shape) {
    this.shape = shape;
    this.job = job;
    this.index = index;
    this.version = version;
    this.template = template;
    this.role = role;
  }

  StoredVariant toStored() {
    return new StoredVariant(
        index,
        version,
        template.id,
        role,
        input == null ? null : ByteBuffer.wrap(input),
        inputApart);
  }

  String inputKey() {
    return EntryKeys.input(job.id, index);
  }

  /** About what it adds to each of its placements. */
  long bytes() {
    return template.bytes + (input == null ? 0 : input.length + inputApart);
  }

  static List<Integer> indexes(List<Variant> variants) {
    List<Integer> indexes = new ArrayList<>(variants.size());
    variants.forEach(variant -> indexes.add(variant.index));
    return indexes;
  }

  public Shape shape() {
    return shape;
  }

  public Resources request() {
    return shape.request;
  }

  /** With its input blanked; see {@link Pool#wholeTask}. */
  public TaskSpec task() {
    return template.task;
  }

  /** The most instances of its job on each value of a label. */
  public Map<String, Integer> maxPer() {
    return job.everyNode() ? ONE_ON_A_NODE : task().getMaxPer();
  }

  /** Instances that could start now if there were room. */
  public Ids ready() {
    return ready;
  }

  public boolean anyBackingOff() {
    return backingOff > 0;
  }

  public boolean waiting() {
    return waiting;
  }

  /** Whether its waiting instances could ever start. */
  public Fit fit() {
    return fit;
  }

  /** Whether it is in the pool's order. */
  public boolean inLine() {
    return inLine;
  }

  /** Its job's priority, as the order has it. */
  public int priority() {
    return priority;
  }

  /** Whether it may take what is reserved for the other: it is ahead of it in the same queue. */
  public boolean outranks(Variant other) {
    if (job.queue() != other.job.queue()) {
      return false;
    }
    int own = job.spec().getPriority();
    int theirs = other.job.spec().getPriority();
    return own != theirs ? own > theirs : inLine && other.inLine && rank < other.rank;
  }

  /** The nodes on which its next instance has failed lately, the latest last. */
  public List<String> nextFailedOn() {
    Instance next = ready.isEmpty() ? null : job.instances.find(ready.first());
    return next == null ? List.of() : next.failedOn;
  }

  /** What it asks for next: one instance, or its gang's minimum. */
  public Resources nextRequest() {
    Gang gang = job.gatheringGang();
    return gang == null ? request() : gang.total();
  }
}
