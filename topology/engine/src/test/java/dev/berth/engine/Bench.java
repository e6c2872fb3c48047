package dev.berth.engine;

import dev.berth.avro.Action;
import dev.berth.avro.ChangeJob;
import dev.berth.avro.ChangeNode;
import dev.berth.avro.Command;
import dev.berth.avro.ConfigurePool;
import dev.berth.avro.Event;
import dev.berth.avro.Explanation;
import dev.berth.avro.Heartbeat;
import dev.berth.avro.JobOutcome;
import dev.berth.avro.JobSpec;
import dev.berth.avro.NodeAction;
import dev.berth.avro.Outcome;
import dev.berth.avro.Placement;
import dev.berth.avro.PoolSpec;
import dev.berth.avro.Rejection;
import dev.berth.avro.Reply;
import dev.berth.avro.Status;
import dev.berth.avro.Submit;
import dev.berth.avro.TaskReport;
import dev.berth.avro.Tick;
import dev.berth.avro.Why;
import dev.berth.engine.io.Outputs;
import dev.berth.engine.io.Store;
import dev.berth.engine.state.Origin;
import dev.berth.schemas.files.JobFile;
import dev.berth.schemas.files.PoolFile;
import dev.berth.schemas.files.Source;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiConsumer;

/** An engine with its stores and all that it has said. Tests play the agents by hand. */
public final class Bench implements Outputs {
  final CountingStore state = new CountingStore();
  final CountingStore requests = new CountingStore();
  final List<Event> events = new ArrayList<>();
  final List<Reply> replies = new ArrayList<>();
  final List<Rejection> rejections = new ArrayList<>();
  final List<JobOutcome> outcomes = new ArrayList<>();
  final Map<Long, Placement> placements = new TreeMap<>();
  final Map<String, Status> status = new TreeMap<>();
  private final Map<String, Heartbeat> nodes = new TreeMap<>();
  private final String pool;
  Engine engine;
  long nowMs = 1_000_000;
  private long requestIds;
  private long heartbeats;

  static final class CountingStore implements Store {
    final Map<String, byte[]> entries = new TreeMap<>();
    int writes;
    int reads;

    @Override
    public byte[] get(String key) {
      reads++;
      return entries.get(key);
    }

    @Override
    public void put(String key, byte[] value) {
      writes++;
      entries.put(key, value);
    }

    @Override
    public void delete(String key) {
      writes++;
      entries.remove(key);
    }

    @Override
    public void forEach(BiConsumer<String, byte[]> visitor) {
      reads += entries.size();
      entries.forEach(visitor);
    }
  }

  public Bench() {
    this("default");
  }

  Bench(String pool) {
    this.pool = pool;
    open();
  }

  void open() {
    engine = Engine.open(pool, state, requests, this);
  }

  static JobSpec spec(String yaml) {
    return JobFile.from(new Source("job", yaml).document()).spec();
  }

  Command.Builder command() {
    return Command.newBuilder().setPool(pool).setCaller("ana").setRequestId("r" + ++requestIds);
  }

  Command.Builder applying(String yaml) {
    return command().setSubmit(Submit.newBuilder().setJob(spec(yaml)).setOrUpdate(true).build());
  }

  Command.Builder changing(String job, Action action, String only) {
    return command()
        .setChange(ChangeJob.newBuilder().setJob(job).setAction(action).setOnly(only).build());
  }

  Reply send(Command.Builder command) {
    return send(command, Origin.SHARED);
  }

  Reply send(Command.Builder command, Origin origin) {
    int before = replies.size();
    engine.apply(command.build(), origin, nowMs);
    settle();
    return replies.size() > before ? replies.get(replies.size() - 1) : null;
  }

  Reply apply(String yaml) {
    return send(applying(yaml));
  }

  Reply configure(String yaml) {
    PoolSpec spec =
        PoolFile.from(new Source("pool", "{kind: pool, " + yaml + "}").document()).spec();
    return send(command().setConfigure(new ConfigurePool(spec)));
  }

  Reply change(String node, NodeAction action) {
    return send(command().setChangeNode(new ChangeNode(node, action, null)));
  }

  Explanation why(String job, String node) {
    return send(command().setWhy(new Why(job, node))).getExplanation();
  }

  void join(String name, long cpus, long gpus, Map<String, String> labels) {
    Map<String, Long> capacity =
        Map.of("cpu", cpus * 1000, "memory", 64L << 30, "gpu", gpus * 1000);
    join(
        name,
        Heartbeat.newBuilder()
            .setCapacity(capacity)
            .setLabels(labels)
            .setAbilities(List.of("command", "input")));
  }

  void join(String name, Heartbeat.Builder node) {
    nodes.put(name, node.setNode(name).setIncarnation("first").setSequence(0).build());
    beat(name);
  }

  void join(String name, long cpus) {
    join(name, cpus, 0, Map.of());
  }

  void joinWorker(String name, String handler) {
    join(
        name,
        Heartbeat.newBuilder()
            .setCapacity(Map.of("cpu", 4000L))
            .setAbilities(List.of("handler:" + handler))
            .setEphemeral(true));
  }

  Heartbeat.Builder heartbeat(String node) {
    return Heartbeat.newBuilder(nodes.get(node)).setSequence(++heartbeats);
  }

  void beat(Heartbeat.Builder heartbeat) {
    send(command().setRequestId("").setHeartbeat(heartbeat.build()));
  }

  void beat(String node, TaskReport... reports) {
    beat(heartbeat(node).setReports(List.of(reports)));
  }

  static TaskReport running(long attemptId) {
    return TaskReport.newBuilder().setAttemptId(attemptId).build();
  }

  static TaskReport ended(long attemptId, Outcome outcome, int exitCode) {
    return TaskReport.newBuilder()
        .setAttemptId(attemptId)
        .setOutcome(outcome)
        .setExitCode(exitCode)
        .build();
  }

  /** Lets time pass in seconds, with only these nodes heard from. */
  void waitSeconds(int seconds, String... heard) {
    for (int second = 0; second < seconds; second++) {
      nowMs += 1000;
      Arrays.stream(heard).forEach(this::beat);
      tick();
    }
  }

  void tick() {
    send(command().setRequestId("").setTick(new Tick(0L, engine.sequence())));
  }

  void settle() {
    boolean more = true;
    while (more) {
      more = engine.pass() || engine.publishStatus();
    }
    engine.save();
  }

  @Override
  public void placement(String node, long attemptId, Placement placement) {
    placements.compute(attemptId, (id, before) -> placement);
  }

  @Override
  public void reply(Reply reply) {
    replies.add(reply);
  }

  @Override
  public void rejection(Rejection rejection) {
    rejections.add(rejection);
  }

  @Override
  public void outcome(JobOutcome outcome) {
    outcomes.add(outcome);
  }

  @Override
  public void event(Event event) {
    events.add(event);
  }

  @Override
  public void status(String key, Status value) {
    status.compute(key, (k, before) -> value);
  }
}
