package dev.berth.engine.model;

import dev.berth.avro.TaskSpec;

/** A task spec, held and stored once however many jobs use it. */
public final class Template {
  public final long id;
  public final TaskSpec task;
  public final Shape shape;
  int users;

  Template(long id, TaskSpec task, Shape shape) {
    this.id = id;
    this.task = task;
    this.shape = shape;
  }
}
