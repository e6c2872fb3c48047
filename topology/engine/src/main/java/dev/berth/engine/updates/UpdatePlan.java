package dev.berth.engine.updates;

import dev.berth.engine.events.Words;
import dev.berth.engine.state.Job;
import dev.berth.engine.state.Variant;
import dev.berth.schemas.spec.IdSet;
import dev.berth.schemas.spec.Ids;
import java.util.StringJoiner;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** Which instances an update touches. An instance outside the scope is never among them. */
record UpdatePlan(IdSet remove, IdSet add, IdSet change) {
  /** The ids that a job has, and the spec of each. */
  record InstanceSpecs(Ids ids, IntFunction<@Nullable Variant> specOf) {
    static InstanceSpecs of(Job job) {
      return new InstanceSpecs(job.instances.ids(), job::variantOf);
    }
  }

  /** The difference between each instance's own spec and the wanted one, cut down to the scope. */
  static UpdatePlan between(InstanceSpecs current, InstanceSpecs wanted, Ids scope) {
    IdSet change = new IdSet();
    IdSet kept = scope.copy().retainAll(current.ids()).retainAll(wanted.ids());
    kept.stream()
        .filter(id -> current.specOf().apply(id) != wanted.specOf().apply(id))
        .forEach(change::add);
    return new UpdatePlan(
        scope.copy().retainAll(current.ids()).removeAll(wanted.ids()),
        scope.copy().retainAll(wanted.ids()).removeAll(current.ids()),
        change);
  }

  boolean isEmpty() {
    return remove.isEmpty() && add.isEmpty() && change.isEmpty();
  }

  int size() {
    return remove.size() + add.size() + change.size();
  }

  /** The ids that a job with these has once the plan is carried out. */
  IdSet applyTo(Ids ids) {
    return ids.copy().removeAll(remove).addAll(add);
  }

  String describe() {
    StringJoiner parts = new StringJoiner(", ").setEmptyValue("no instance differs");
    if (!remove.isEmpty()) {
      parts.add("removing " + Words.instances(remove));
    }
    if (!change.isEmpty()) {
      parts.add("changing " + Words.instances(change));
    }
    if (!add.isEmpty()) {
      parts.add("adding " + Words.instances(add));
    }
    return parts.toString();
  }
}
