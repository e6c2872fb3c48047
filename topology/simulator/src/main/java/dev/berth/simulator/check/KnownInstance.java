package dev.berth.simulator.check;

import dev.berth.avro.TaskSpec;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** An instance's history, and the specs that it may have while an update is under way. */
final class KnownInstance {
  /** One of these is its spec, unless it is absent. */
  record Possible(List<TaskSpec> specs, boolean absent) {
    static final Possible ABSENT = new Possible(List.of(), true);

    static Possible only(@Nullable TaskSpec spec) {
      return spec == null ? ABSENT : new Possible(List.of(spec), false);
    }

    Possible or(Possible other) {
      List<TaskSpec> both = new ArrayList<>(specs);
      other.specs.stream().filter(spec -> !allows(spec)).forEach(both::add);
      return new Possible(both, absent || other.absent);
    }

    Possible map(UnaryOperator<TaskSpec> change) {
      return specs.stream()
          .map(change)
          .map(Possible::only)
          .reduce(new Possible(List.of(), absent), Possible::or);
    }

    boolean allows(TaskSpec task) {
      return specs.stream().anyMatch(spec -> same(spec, task));
    }

    boolean isOnly(TaskSpec task) {
      return !absent && specs.size() == 1 && allows(task);
    }

    /** A spec that leaves out its one CPU is the same as one that gives it. */
    private static boolean same(TaskSpec one, TaskSpec other) {
      for (int field = one.getSchema().getFields().size() - 1; field >= 0; field--) {
        boolean isResources = one.getSchema().getFields().get(field).name().equals("resources");
        if (!isResources && !Objects.equals(one.get(field), other.get(field))) {
          return false;
        }
      }
      return FreeRoom.needs(one).equals(FreeRoom.needs(other));
    }
  }

  Possible possible = Possible.ABSENT;
  @Nullable KnownAttempt current;

  /** The attempt that {@link #current} is to replace in a surge. */
  @Nullable KnownAttempt outgoing;

  @Nullable KnownAttempt previous;
  boolean exitedZero;
  boolean everExitedZero;

  /** Its first back-off after the last failure ends then. */
  long notBeforeMs;

  final Backoff backoff = new Backoff();

  @Nullable KnownAttempt endpoint() {
    if (outgoing != null && outgoing.serves()) {
      return outgoing;
    }
    return current != null && current.serves() ? current : null;
  }

  /** Whether the attempt is a replacement whose old attempt has not been stopped. */
  boolean isOnTrial(KnownAttempt attempt) {
    return attempt == current && outgoing != null && !outgoing.isStopping();
  }

  void placed(KnownAttempt attempt) {
    outgoing = current == null ? outgoing : current;
    current = attempt;
  }

  void ended(KnownAttempt attempt) {
    if (attempt == outgoing) {
      outgoing = null;
    } else if (isOnTrial(attempt)) {
      current = outgoing;
      outgoing = null;
    } else {
      current = null;
      previous = attempt;
    }
  }
}
