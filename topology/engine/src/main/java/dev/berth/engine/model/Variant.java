package dev.berth.engine.model;

import dev.berth.avro.TaskSpec;
import dev.berth.avro.state.Fit;
import dev.berth.engine.resources.Tally;
import dev.berth.schemas.spec.IdSet;
import org.jspecify.annotations.Nullable;

/** The instances of one job that share a spec. It is what waits in line. */
public final class Variant {
  // Durable.
  public final Job job;

  /** Rises within a job, and is never reused while an instance refers to it. */
  public final int index;

  public final int version;
  public final Template template;
  public final @Nullable String role;

  // Derived.
  /** Instances that could start now if there were room. */
  public final IdSet ready = new IdSet();

  public int backingOff;
  public boolean waiting;
  public Fit fit = Fit.FITS;

  /** Whether it is in the pool's order, and the keys that it has there. */
  public boolean inLine;

  public int priority;
  public double rank;

  public Variant(Job job, int index, int version, Template template, @Nullable String role) {
    this.job = job;
    this.index = index;
    this.version = version;
    this.template = template;
    this.role = role;
  }

  public Shape shape() {
    return template.shape;
  }

  public Tally request() {
    return template.shape.request;
  }

  public TaskSpec task() {
    return template.task;
  }
}
