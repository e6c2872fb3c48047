package dev.berth.engine.state;

import dev.berth.avro.JobSpec;
import dev.berth.avro.TaskSpec;
import dev.berth.avro.state.StoredSpec;
import dev.berth.schemas.spec.Specs;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Holds each task spec and shape once, however many jobs use it, and drops it with the last. */
final class Templates {
  private final Pool pool;
  private final Map<TaskSpec, Template> templates = new HashMap<>();
  private final Map<Needs, Shape> shapes = new HashMap<>();
  private long lastSerial;

  Templates(Pool pool) {
    this.pool = pool;
  }

  /** The job's variants for a whole spec: one for each role, or just one. */
  List<Variant> variantsOf(Job job, JobSpec whole) {
    int version = job.variants.isEmpty() ? 1 : last(job).version + 1;
    if (whole.getRoles().isEmpty()) {
      return List.of(variantOf(job, whole.getTask(), null, version));
    }
    return whole.getRoles().stream()
        .map(role -> variantOf(job, role.getTask(), role.getName(), version))
        .toList();
  }

  private static Variant last(Job job) {
    return job.variants.get(job.variants.size() - 1);
  }

  private Variant variantOf(Job job, TaskSpec task, @Nullable String role, int version) {
    ByteBuffer input = task.getInput();
    int apart = Inputs.apart(job.spec(), role, input);
    byte[] kept = input == null ? null : apart > 0 ? Inputs.digest(input) : Specs.bytesOf(input);
    Template template = intern(JobSpecs.normalise(Inputs.blank(task)));
    for (Variant variant : job.variants) {
      if (variant.template == template
          && Objects.equals(variant.role, role)
          && variant.inputApart == apart
          && Arrays.equals(variant.input, kept)) {
        return variant;
      }
    }
    int index = job.variants.isEmpty() ? 0 : last(job).index + 1;
    Variant variant = new Variant(job, index, version, template, role, takeShape(job, template));
    variant.input = kept;
    variant.inputApart = apart;
    if (apart > 0) {
      pool.inputs.put(variant, input);
    }
    return add(variant);
  }

  Variant add(Variant variant) {
    Job job = variant.job;
    variant.template.users++;
    job.variants =
        job.variants.isEmpty()
            ? List.of(variant)
            : Stream.concat(job.variants.stream(), Stream.of(variant)).toList();
    return variant;
  }

  private Template intern(TaskSpec task) {
    Template template = templates.get(task);
    if (template != null) {
      return template;
    }
    StoredSpec stored = new StoredSpec(pool.stored.getLastSpecId() + 1, task);
    pool.stored.setLastSpecId(stored.getId());
    pool.changes.store(EntryKeys.spec(stored.getId()), entry -> entry.setSpec(stored));
    return add(stored);
  }

  Template add(StoredSpec stored) {
    Template template = new Template(stored.getId(), stored.getTask());
    templates.put(template.task, template);
    return template;
  }

  /** The shape of a task in this job, for one more variant. */
  Shape takeShape(Job job, Template template) {
    Shape shape = template.lastShape;
    Confinement confinement = job.queue().confinement;
    if (shape == null
        || shape.users == 0
        || !template.lastConfinement.equals(confinement)
        || template.lastVerified != job.verified()) {
      shape =
          shapes.computeIfAbsent(
              Needs.of(template.task, job.verified(), confinement),
              needs -> new Shape(needs, pool.names, ++lastSerial));
      template.lastShape = shape;
      template.lastVerified = job.verified();
      template.lastConfinement = confinement;
    }
    shape.users++;
    return shape;
  }

  void release(Shape shape) {
    if (--shape.users == 0) {
      shapes.remove(shape.needs);
    }
  }

  void dropUnusedVariants(Job job) {
    Set<@Nullable Variant> used = new HashSet<>(job.base);
    used.add(last(job));
    if (job.rollout != null) {
      used.addAll(job.rollout.previousBase);
    }
    job.instances.forEachObject(
        instance -> {
          used.add(instance.variant);
          instance.attempts().forEach(attempt -> used.add(attempt.variant));
          if (instance.inUpdate()) {
            used.add(instance.target);
            used.add(instance.before);
          }
        });
    job.variants.stream().filter(v -> !used.contains(v)).forEach(this::release);
    job.variants = job.variants.stream().filter(used::contains).toList();
  }

  void release(Variant variant) {
    pool.inputs.drop(variant);
    release(variant.template);
    release(variant.shape);
  }

  /** The variant keeps its input, and for now its shape. */
  void replaceTask(Variant variant, TaskSpec task) {
    Template before = variant.template;
    variant.template = intern(task);
    variant.template.users++;
    release(before);
  }

  private void release(Template template) {
    if (--template.users == 0) {
      templates.remove(template.task);
      pool.changes.delete(EntryKeys.spec(template.id));
    }
  }
}
