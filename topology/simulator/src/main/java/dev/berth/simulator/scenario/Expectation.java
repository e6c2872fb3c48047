package dev.berth.simulator.scenario;

import dev.berth.avro.JobStatus;
import dev.berth.avro.NodeStatus;
import dev.berth.avro.QueueStatus;
import dev.berth.avro.Rejection;
import dev.berth.avro.TaskStatus;
import dev.berth.engine.Engine;
import dev.berth.schemas.files.Amounts;
import dev.berth.schemas.files.Value;
import dev.berth.schemas.spec.Codes;
import dev.berth.schemas.spec.Quantities;
import dev.berth.schemas.spec.Text;
import dev.berth.schemas.view.Endpoint;
import dev.berth.schemas.view.JobView;
import dev.berth.simulator.cluster.SimulatedAgent;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * An {@code expect} step. It compares only the fields that it gives, and reports every one that
 * differs. Both sides are compared as text, since that is all a file's scalars are.
 */
final class Expectation {
  private static final List<String> KEYS = List.of("jobs", "queues", "nodes", "rejections");
  private static final List<String> JOB_FIELDS =
      List.of(
          ("state reason update running waiting stopping starts stops failures preemptions runs"
                  + " nodes commands failedIds instances healthy succeeded failed held fellBack"
                  + " user queue type priority ids endpoints")
              .split(" "));
  private static final List<String> QUEUE_FIELDS = List.of("used", "activeUsers");
  private static final List<String> NODE_FIELDS = List.of("state", "tasks");
  private static final List<String> REJECTION_FIELDS = List.of("job", "node", "code", "final");
  private static final Set<String> ABSENT = Set.of("", "none");
  private static final int SHOWN_CHARS = 2_000;

  /** Null for a job, queue or node that does not exist. */
  private interface View extends BiFunction<Run, String, @Nullable Map<String, ?>> {}

  private record Wanted(Value written, String path, Object value) {}

  private record Entity(Value written, String path, View view, List<Wanted> fields) {}

  private final List<Entity> entities = new ArrayList<>();
  private final @Nullable Value rejections;

  Expectation(Value keys) {
    keys.allowOnly(KEYS);
    keys.ifPresent("jobs", all -> add(all, JOB_FIELDS, Expectation::job));
    keys.ifPresent("queues", all -> add(all, QUEUE_FIELDS, Expectation::queue));
    keys.ifPresent("nodes", all -> add(all, NODE_FIELDS, Expectation::node));
    rejections = keys.members().get("rejections");
    if (rejections != null) {
      rejections.items().forEach(one -> fields(one.allowOnly(REJECTION_FIELDS), ""));
    }
  }

  private void add(Value all, List<String> known, View view) {
    for (Value entity : all.members().values()) {
      String path = all.key() + "." + entity.key();
      entities.add(new Entity(entity, path, view, fields(entity.allowOnly(known), path + ".")));
    }
  }

  private static List<Wanted> fields(Value entity, String prefix) {
    return entity.members().values().stream()
        .map(field -> new Wanted(field, prefix + field.key(), wanted(field)))
        .toList();
  }

  private static Object wanted(Value field) {
    return switch (field.key()) {
      case "used" -> amounts(Amounts.from(field));
      case "failedIds" -> texts(RequestReader.ids(field).stream().boxed().toList());
      case "ids" -> RequestReader.ids(field).toString();
      case "activeUsers" -> field.texts();
      case "nodes", "commands", "endpoints" -> field.isNull() ? Map.of() : field.plain();
      case "final", "held", "fellBack" -> String.valueOf(field.bool());
      default -> field.isNull() ? "" : field.text();
    };
  }

  void verify(Run run) {
    List<String> findings = new ArrayList<>();
    for (Entity entity : entities) {
      Map<String, ?> view = entity.view.apply(run, entity.written.key());
      if (entity.written.isNull() != (view == null)) {
        String wanted = entity.written.isNull() ? "none" : Notation.of(entity.written.plain());
        findings.add(finding(entity.written, entity.path, wanted, view == null ? "none" : "one"));
      } else if (view != null) {
        for (Wanted field : entity.fields) {
          Object found = found(field, view);
          if (!holds(field, found)) {
            findings.add(finding(field.written, field.path, field.value, found));
          }
        }
      }
    }
    if (rejections != null) {
      List<Map<String, ?>> found = new ArrayList<>();
      run.takeRejections().forEach(rejection -> found.add(rejection(rejection)));
      if (!holds(rejections.items(), found)) {
        findings.add(finding(rejections, "rejections", rejections.plain(), found));
      }
    }
    if (!findings.isEmpty()) {
      throw new ScenarioFailure("expect", String.join("\n", findings), null);
    }
  }

  private static boolean holds(List<Value> wanted, List<Map<String, ?>> found) {
    boolean holds = wanted.size() == found.size();
    for (int i = 0; holds && i < wanted.size(); i++) {
      Map<String, ?> view = found.get(i);
      holds = fields(wanted.get(i), "").stream().allMatch(f -> holds(f, found(f, view)));
    }
    return holds;
  }

  private static boolean holds(Wanted field, Object found) {
    return field.value.equals(found) || (found.equals("") && ABSENT.contains(field.value));
  }

  /** Of a queue's use only the resources that are named count, unless none is. */
  private static Object found(Wanted field, Map<String, ?> view) {
    Object found = texts(view.get(field.written.key()));
    if (field.written.key().equals("used")
        && field.value instanceof Map<?, ?> named
        && found instanceof Map<?, ?> used
        && !named.isEmpty()) {
      Map<Object, Object> shown = new LinkedHashMap<>();
      named
          .keySet()
          .forEach(name -> shown.put(name, used.containsKey(name) ? used.get(name) : "0"));
      return shown;
    }
    return found;
  }

  private static Object texts(@Nullable Object value) {
    if (value instanceof Map<?, ?> map) {
      Map<String, Object> texts = new LinkedHashMap<>();
      map.forEach((key, member) -> texts.put(String.valueOf(key), texts(member)));
      return texts;
    }
    if (value instanceof Collection<?> items) {
      return items.stream().map(Expectation::texts).toList();
    }
    return value == null ? "" : value.toString();
  }

  private static String finding(Value written, String path, Object wanted, Object found) {
    return Text.printable(
        "%s:%d: %s: expected %s, found %s"
            .formatted(written.source(), written.line(), path, show(wanted), show(found)));
  }

  private static String show(Object value) {
    return value.equals("") ? "none" : Text.clip(Notation.of(value), SHOWN_CHARS);
  }

  private static Map<String, String> amounts(Map<String, Long> amounts) {
    Map<String, String> texts = new TreeMap<>(Quantities.ORDER);
    amounts.forEach((resource, amount) -> texts.put(resource, Quantities.format(resource, amount)));
    return texts;
  }

  private static @Nullable Map<String, ?> job(Run run, String name) {
    Engine engine = run.cluster.engine();
    JobStatus job = engine.job(name);
    if (job == null) {
      return null;
    }
    List<TaskStatus> tasks = engine.tasks(name);
    Map<Integer, String> endpoints = new TreeMap<>();
    for (TaskStatus task : tasks) {
      Endpoint endpoint = Endpoint.of(task);
      if (endpoint != null) {
        endpoints.put(endpoint.instance(), "v" + endpoint.version() + " on " + endpoint.node());
      }
    }
    Map<String, @Nullable Object> view = JobView.of(job, tasks);
    view.put("endpoints", endpoints);
    return view;
  }

  private static @Nullable Map<String, ?> queue(Run run, String path) {
    for (QueueStatus queue : run.cluster.engine().queues()) {
      if (queue.getPath().equals(path)) {
        Map<String, String> used = amounts(queue.getUsed());
        used.values().removeIf("0"::equals);
        return Map.of("used", used, "activeUsers", queue.getActiveUsers());
      }
    }
    return null;
  }

  /** A forgotten node has no state, but its agent may still run tasks. */
  private static @Nullable Map<String, ?> node(Run run, String name) {
    Map<String, Object> view = new LinkedHashMap<>();
    for (SimulatedAgent agent : run.cluster.agents()) {
      if (agent.node().name().equals(name)) {
        view.put("tasks", agent.runningAttempts().size());
      }
    }
    for (NodeStatus node : run.cluster.engine().nodes()) {
      if (node.getName().equals(name)) {
        view.put("state", Codes.of(node.getState()));
      }
    }
    return view.isEmpty() ? null : view;
  }

  private static Map<String, ?> rejection(Rejection rejection) {
    Map<String, @Nullable Object> view = new LinkedHashMap<>();
    view.put("job", rejection.getJob());
    view.put("node", rejection.getNode());
    view.put("code", Codes.of(rejection.getCode()));
    view.put("final", rejection.getFinal$());
    view.values().removeIf(value -> value == null);
    return view;
  }
}
