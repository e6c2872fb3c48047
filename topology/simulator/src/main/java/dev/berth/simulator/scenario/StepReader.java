package dev.berth.simulator.scenario;

import dev.berth.avro.Action;
import dev.berth.avro.NodeAction;
import dev.berth.avro.Placement;
import dev.berth.schemas.files.Value;
import dev.berth.schemas.spec.Codes;
import dev.berth.schemas.spec.IdSet;
import dev.berth.simulator.cluster.Disturbance;
import dev.berth.simulator.cluster.NodeSpec;
import dev.berth.simulator.cluster.SimulatedAgent;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Turns a written step into what it does. Steps that users take are left to {@link RequestReader}.
 */
final class StepReader {
  private static final List<String> VERBS =
      List.of(
          ("submit update apply cancel pause resume rollback abort hold release retry kill scale set"
                  + " restart pool drain undrain forget join silence return reboot wipe disturb"
                  + " deafen spoil unfit copy exit unhealthy healthy wait outage calm expect")
              .split(" "));
  private static final List<String> KEYS =
      Stream.concat(VERBS.stream(), Stream.of("requestId", "only", "as", "force", "verified"))
          .toList();

  /** Time for a lease to run out, and for every agent to send a complete heartbeat after that. */
  private static final long LEAST_CALM_MS = 300_000;

  private final RequestReader requests;

  StepReader(String pool, List<Value> steps) {
    this.requests = new RequestReader(pool, steps);
  }

  Consumer<Run> read(Value step) {
    List<String> verbs =
        step.allowOnly(KEYS).members().keySet().stream().filter(VERBS::contains).toList();
    if (verbs.size() != 1) {
      throw step.refusal(
          "expected one action in a step, such as `- wait: 10s`, found "
              + (verbs.isEmpty() ? "none" : String.join(" and ", verbs)));
    }
    String verb = verbs.get(0);
    Value value = step.members().getOrDefault(verb, step);
    return switch (verb) {
      case "submit", "update", "apply" -> requests.withJobFile(verb, value, step);
      case "cancel", "pause", "resume", "rollback", "abort", "hold", "release", "retry", "kill" ->
          requests.change(Codes.parse(Action.class, verb), value, step);
      case "scale", "set" -> requests.change(Codes.parse(Action.class, verb), value, step);
      case "restart" ->
          value.isMapping() ? requests.change(Action.RESTART, value, step) : restart(value, step);
      case "pool" -> requests.configure(value, step);
      case "drain", "undrain", "forget" ->
          requests.changeNode(Codes.parse(NodeAction.class, verb), value, step);
      default -> inTheWorld(verb, value, step.allowOnly(List.of(verb)));
    };
  }

  /** What happens to a cluster, as against what its users ask of it. */
  private static Consumer<Run> inTheWorld(String verb, Value value, Value step) {
    return switch (verb) {
      case "join" -> join(step.require(verb));
      case "silence" -> onAgent(value, (agent, nowMs) -> agent.silence());
      case "return" -> onAgent(value, (agent, nowMs) -> agent.reconnect());
      case "reboot" -> onAgent(value, SimulatedAgent::reboot);
      case "wipe" -> onAgent(value, (agent, nowMs) -> agent.wipe());
      case "copy" -> onAgent(value, SimulatedAgent::copy);
      case "deafen" -> onAgent(value, (agent, nowMs) -> agent.deafen());
      case "spoil", "unfit" -> onAgent(value, (agent, nowMs) -> agent.spoil(verb.equals("unfit")));
      case "disturb" -> disturb(value.allowOnly(List.of("node", "reports", "for", "by")));
      case "exit" -> exit(value);
      case "healthy", "unhealthy" -> health(value, verb.equals("healthy"));
      case "expect" -> new Expectation(value)::verify;
      default -> time(verb, value);
    };
  }

  private static Consumer<Run> time(String verb, Value value) {
    long durationMs = value.durationMs();
    if (verb.equals("calm") && durationMs < LEAST_CALM_MS) {
      throw value.refusal("expected at least 5m, for the scheduler and its agents to agree");
    }
    return switch (verb) {
      case "outage" -> run -> run.cluster.outage(durationMs);
      case "calm" -> run -> run.cluster.calm(durationMs);
      default -> run -> run.cluster.waitFor(durationMs);
    };
  }

  private static Consumer<Run> restart(Value value, Value step) {
    step.allowOnly(List.of("restart"));
    if (!value.text().equals("scheduler")) {
      throw value.refusal("expected `scheduler`, or {job: NAME} for a rolling restart");
    }
    return run -> run.cluster.restartScheduler();
  }

  private static Consumer<Run> join(Value value) {
    List<NodeSpec> nodes = NodeReader.read(value);
    return run -> nodes.forEach(run.cluster::join);
  }

  private static Consumer<Run> onAgent(Value node, BiConsumer<SimulatedAgent, Long> action) {
    String name = node.text();
    return run -> action.accept(run.cluster.agent(name), run.cluster.nowMs());
  }

  private static Consumer<Run> disturb(Value keys) {
    Disturbance disturbance = keys.require("reports").code(Disturbance.class);
    long forMs = keys.require("for").durationMs();
    long byMs = disturbance == Disturbance.LOST ? 0 : keys.require("by").durationMs();
    return onAgent(
        keys.require("node"), (agent, nowMs) -> agent.disturb(disturbance, nowMs + forMs, byMs));
  }

  private static Consumer<Run> exit(Value keys) {
    Predicate<Placement> chosen = tasks(keys.allowOnly(List.of("job", "instances", "code")));
    int code = keys.require("code").integer();
    return run -> run.cluster.agents().forEach(a -> a.exit(chosen, code, run.cluster.nowMs()));
  }

  private static Consumer<Run> health(Value keys, boolean healthy) {
    Predicate<Placement> chosen = tasks(keys.allowOnly(List.of("job", "instances")));
    return run -> run.cluster.agents().forEach(agent -> agent.setHealth(chosen, healthy));
  }

  private static Predicate<Placement> tasks(Value keys) {
    String job = keys.require("job").text();
    Value instances = keys.get("instances");
    IdSet ids = instances == null ? null : RequestReader.ids(instances);
    return task -> task.getJob().equals(job) && (ids == null || ids.contains(task.getInstance()));
  }
}
