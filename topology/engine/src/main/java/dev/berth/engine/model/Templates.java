package dev.berth.engine.model;

import dev.berth.avro.TaskSpec;
import dev.berth.engine.resources.ResourceNames;
import java.util.HashMap;
import java.util.Map;

/** Interns task specs and shapes, and drops them with their last user. */
public final class Templates {
  private final ResourceNames names;
  private final Changes changes;
  private final Map<TaskSpec, Template> templates = new HashMap<>();
  private final Map<Shape.Key, Shape> shapes = new HashMap<>();
  private long lastSerial;

  // Durable.
  public long lastId;

  Templates(ResourceNames names, Changes changes) {
    this.names = names;
    this.changes = changes;
  }

  /** The template of a normalised spec. The caller must go on to {@link #retain} it. */
  Template intern(TaskSpec task) {
    Template template = templates.get(task);
    if (template == null) {
      template = restore(++lastId, task);
      changes.unsavedTemplates.put(template.id, template);
    }
    return template;
  }

  public Template restore(long id, TaskSpec task) {
    Shape.Key key =
        new Shape.Key(task.getResources(), task.getConstraints(), task.getTimeLimitMs());
    Shape shape = shapes.computeIfAbsent(key, k -> new Shape(k, names, ++lastSerial));
    shape.users++;
    Template template = new Template(id, task, shape);
    templates.put(task, template);
    return template;
  }

  public void retain(Template template) {
    template.users++;
  }

  public void release(Template template) {
    if (--template.users == 0) {
      templates.remove(template.task);
      changes.unsavedTemplates.put(template.id, null);
      if (--template.shape.users == 0) {
        shapes.remove(template.shape.key);
      }
    }
  }
}
