package dev.berth.simulator.scenario;

import static java.util.Objects.requireNonNullElse;

import dev.berth.avro.Action;
import dev.berth.avro.ChangeJob;
import dev.berth.avro.ChangeJobs;
import dev.berth.avro.ChangeNode;
import dev.berth.avro.Command;
import dev.berth.avro.JobSelector;
import dev.berth.avro.JobSpec;
import dev.berth.avro.JobStatus;
import dev.berth.avro.NodeAction;
import dev.berth.avro.RejectionCode;
import dev.berth.avro.Submit;
import dev.berth.avro.UpdateJob;
import dev.berth.schemas.files.JobFile;
import dev.berth.schemas.files.PoolFile;
import dev.berth.schemas.files.SettingsFile;
import dev.berth.schemas.files.Value;
import dev.berth.schemas.spec.IdSet;
import dev.berth.schemas.spec.Refusal;
import dev.berth.simulator.cluster.Messages;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The steps that send a command. Unless a step says {@code as}, it acts as the job's own user. */
final class RequestReader {
  static final String DEFAULT_USER = "user";

  private static final List<String> SELECTORS = List.of("label", "user", "queue", "state");

  private final String pool;

  /** For a change that overtakes its job's submission. */
  private final Map<String, String> firstSubmitters = new HashMap<>();

  RequestReader(String pool, List<Value> steps) {
    this.pool = pool;
    for (Value step : steps) {
      Value job = step.members().getOrDefault("submit", step.members().getOrDefault("apply", step));
      String name = scalar(job, "name");
      String user = scalar(job, "user");
      if (name != null) {
        firstSubmitters.putIfAbsent(name, user == null ? DEFAULT_USER : user);
      }
    }
  }

  /** A list of ids and ranges, or text like {@code 0,3-5}. */
  static IdSet ids(Value list) {
    IdSet ids = new IdSet();
    list.items().forEach(item -> ids.addAll(item.parse(IdSet::parse)));
    return ids;
  }

  Consumer<Run> withJobFile(String verb, Value document, Value step) {
    boolean isNew = verb.equals("submit");
    allowBeside(step, isNew ? List.of(verb) : List.of(verb, "only"));
    Value only = step.get("only");
    JobSpec job;
    String scope;
    try {
      JobFile file = JobFile.from(document);
      requireOwnPool(file.pool(), document);
      job = file.spec();
      scope = only == null ? null : ids(only).toString();
    } catch (Refusal refusal) {
      return run -> run.refuse(scalar(document, "name"), refusal);
    }
    Function<Run, String> caller =
        run ->
            !job.getUser().isEmpty()
                ? job.getUser()
                : isNew ? DEFAULT_USER : owner(run, job.getName());
    if (verb.equals("update")) {
      UpdateJob update = new UpdateJob();
      update.setJob(job);
      update.setOnly(scope);
      return send(step, caller, command -> command.setUpdate(update));
    }
    Submit submit = new Submit();
    submit.setJob(job);
    submit.setOrUpdate(!isNew);
    submit.setOnly(scope);
    return send(step, caller, command -> command.setSubmit(submit));
  }

  /**
   * The job is given by its name, as {@code {job}} with the action's own keys, or by a selector.
   */
  Consumer<Run> change(Action action, Value value, Value step) {
    allowBeside(step, List.of(value.key()));
    if (value.isMapping()
        && SELECTORS.stream().anyMatch(key -> value.get(key) != null)
        && value.get("job") == null) {
      return changeMany(action, value.allowOnly(SELECTORS), step);
    }
    ChangeJob change = new ChangeJob();
    change.setAction(action);
    change.setJob((value.isMapping() ? value.require("job") : value).text());
    if (value.isMapping() || action == Action.SCALE || action == Action.SET) {
      readArguments(change, value);
    }
    return send(step, run -> owner(run, change.getJob()), command -> command.setChange(change));
  }

  private static void readArguments(ChangeJob change, Value keys) {
    switch (change.getAction()) {
      case SCALE ->
          change.setInstances(
              keys.allowOnly(List.of("job", "instances")).require("instances").integer());
      case KILL, RESTART ->
          keys.allowOnly(List.of("job", "instances"))
              .ifPresent("instances", list -> change.setOnly(ids(list).toString()));
      case SET -> change.setSettings(SettingsFile.from(keys, "job"));
      case RETRY -> {
        keys.allowOnly(List.of("job", "file", "downstream"));
        keys.ifPresent("file", file -> change.setTaskFrom(JobFile.from(file).spec()));
        keys.ifPresent("downstream", wanted -> change.setDownstream(wanted.bool()));
      }
      default -> keys.allowOnly(List.of("job"));
    }
  }

  private Consumer<Run> changeMany(Action action, Value keys, Value step) {
    JobSelector selector = JobSelector.newBuilder().build();
    keys.ifPresent("label", labels -> selector.setLabels(labels.texts()));
    keys.ifPresent("user", user -> selector.setUser(user.text()));
    keys.ifPresent("queue", queue -> selector.setQueue(queue.text()));
    keys.ifPresent("state", states -> selector.setStates(states.texts()));
    ChangeJobs change = new ChangeJobs(selector, action, null);
    return send(
        step,
        run -> requireNonNullElse(selector.getUser(), DEFAULT_USER),
        command -> command.setChangeJobs(change));
  }

  /** The node is given by its name, or as {@code {node, deadline}}. */
  Consumer<Run> changeNode(NodeAction action, Value value, Value step) {
    allowBeside(step, List.of(value.key()));
    ChangeNode change = new ChangeNode();
    change.setAction(action);
    if (value.isMapping()) {
      value.allowOnly(action == NodeAction.DRAIN ? List.of("node", "deadline") : List.of("node"));
      value.ifPresent("deadline", deadline -> change.setDeadlineMs(deadline.durationOrNeverMs()));
    }
    change.setNode((value.isMapping() ? value.require("node") : value).text());
    return send(step, run -> DEFAULT_USER, command -> command.setChangeNode(change));
  }

  Consumer<Run> configure(Value settings, Value step) {
    step.allowOnly(List.of("pool"));
    try {
      PoolFile file = PoolFile.from(settings);
      requireOwnPool(file.pool(), settings);
      return run -> run.configure(file.spec());
    } catch (Refusal refusal) {
      return run -> run.refuse(null, refusal);
    }
  }

  private Consumer<Run> send(Value step, Function<Run, String> caller, Consumer<Command> content) {
    Value requestId = step.get("requestId");
    Value as = step.get("as");
    Value force = step.get("force");
    String givenId = requestId == null ? null : requestId.text();
    String givenCaller = as == null ? null : as.text();
    boolean forced = force != null && force.bool();
    Value verified = step.get("verified");
    String mark = verified != null && verified.bool() ? Messages.VERIFIED : "";
    return run -> {
      Command command = Messages.envelope(pool);
      command.setRequestId(mark + (givenId == null ? run.nextRequestId() : givenId));
      command.setCaller(givenCaller == null ? caller.apply(run) : givenCaller);
      command.setForce(forced);
      content.accept(command);
      run.cluster.send(command);
    };
  }

  private String owner(Run run, String job) {
    JobStatus known = run.cluster.engine().job(job);
    return known != null
        ? known.getSpec().getUser()
        : firstSubmitters.getOrDefault(job, DEFAULT_USER);
  }

  private void requireOwnPool(@Nullable String named, Value document) {
    if (named != null && !named.equals(pool)) {
      String reason = "the scenario has only the pool " + pool + ", not " + named;
      throw document.locate(new Refusal(RejectionCode.UNKNOWN_POOL, reason));
    }
  }

  private static void allowBeside(Value step, List<String> own) {
    List<String> keys = new ArrayList<>(own);
    keys.addAll(List.of("requestId", "as", "force", "verified"));
    step.allowOnly(keys);
  }

  /** What a job file gives for a key, however broken the rest of it is. */
  private static @Nullable String scalar(Value job, String key) {
    Value value = job.isMapping() ? job.get(key) : null;
    return value == null || value.isMapping() || value.isList() ? null : value.text();
  }
}
