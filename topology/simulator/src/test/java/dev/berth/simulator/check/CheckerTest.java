package dev.berth.simulator.check;

import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.berth.avro.Command;
import dev.berth.avro.Event;
import dev.berth.avro.JobSpec;
import dev.berth.avro.Placement;
import dev.berth.avro.QueueSpec;
import dev.berth.avro.Reason;
import dev.berth.avro.StopCause;
import dev.berth.schemas.files.Source;
import dev.berth.simulator.cluster.Decisions;
import dev.berth.simulator.cluster.Observer;
import dev.berth.simulator.cluster.SimulatedCluster;
import dev.berth.simulator.scenario.Runner;
import dev.berth.simulator.scenario.Scenario;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.avro.specific.SpecificData;
import org.apache.avro.specific.SpecificRecord;
import org.junit.jupiter.api.Test;

/**
 * The checker must be able to fail. Each test shows it a doctored copy of a sound run: other
 * outputs or views than the engine's, or commands under which the engine's decisions are wrong.
 */
class CheckerTest {
  private static final Scenario SOUND_RUN =
      Scenario.read(
          new Source(
              "sound.yaml",
              """
              pool: {halfLife: 1m, queues: [{name: default, max: {cpu: 100}}]}
              nodes: [{name: n1, cpu: 9, gpu: 2}]
              steps:
                - submit: {name: web, type: service, instances: 3, command: serve v1}
                - submit: {name: cards, instances: 2, resources: {gpu: 1}, command: work}
                - update: {name: web, type: service, instances: 3, update: {batch: 2}, command: serve v2}
                - wait: 2m
                - submit: {name: gang, instances: 5, gang: {min: 3}, command: work}
                - submit: {name: urgent, user: bo, priority: 5, command: sleep 10}
                - wait: 35s
                - restart: scheduler
                - silence: n1
                - wait: 1m
                - calm: 5m
              """));

  @Test
  void passesTheRunAsItIs() {
    assertThatCode(() -> run(Doctor::new)).doesNotThrowAnyException();
  }

  @Test
  void catchesAnOverfullNode() {
    commandsBreak(
        Rule.NO_OVERCOMMIT,
        command -> {
          if (command.getHeartbeat() != null) {
            command.getHeartbeat().setCapacity(Map.of("cpu", 2000L, "gpu", 2000L));
          }
        });
  }

  @Test
  void catchesADeviceGivenTwice() {
    outputsBreak(
        Rule.NO_OVERCOMMIT,
        decisions -> {
          for (Decisions.Order order : decisions.orders()) {
            Placement placement = order.placement();
            if (order.isRun() && !placement.getGpuDevices().isEmpty()) {
              placement.setGpuDevices(List.of(0));
            }
          }
        });
  }

  @Test
  void catchesAQueuePastItsMax() {
    queueBreaks(Rule.NO_OVERCOMMIT, queue -> queue.getMax().setAmounts(Map.of("cpu", 4000L)));
  }

  @Test
  void catchesPastUseThatHasDrifted() {
    viewsBreak(
        Rule.PAST_USE,
        views -> views.pastUse().forEach(past -> past.setAtMs(past.getAtMs() - 1_000)));
  }

  @Test
  void catchesAJobWithoutItsQueuesLimit() {
    queueBreaks(Rule.ADMISSION, queue -> queue.setDefaultTimeLimitMs(60_000L));
  }

  @Test
  void catchesWorkOutsideItsQueuesNodes() {
    queueBreaks(Rule.ELIGIBILITY, queue -> queue.setConstraints(List.of("rack = a")));
  }

  @Test
  void catchesAnAccountThatHasDrifted() {
    viewsBreak(Rule.USAGE, views -> views.queues().get(0).getUsed().merge("cpu", 1L, Long::sum));
    viewsBreak(Rule.USAGE, views -> views.nodes().forEach(node -> node.getUsed().remove("gpu")));
  }

  @Test
  void catchesTwoAttemptsOfOneInstance() {
    outputsBreak(
        Rule.ONE_ATTEMPT,
        decisions ->
            decisions.orders().stream()
                .filter(Decisions.Order::isRun)
                .forEach(order -> order.placement().setInstance(0)));
  }

  @Test
  void catchesAGangBelowItsMinimum() {
    submissionBreaks(Rule.GANG, "gang", job -> job.getGang().setMin(5));
  }

  @Test
  void catchesAnEvictionThatNobodyMayMake() {
    submissionBreaks(Rule.EVICTION, "urgent", job -> job.setPriority(0));
  }

  @Test
  void catchesAnUpdateOutsideItsScope() {
    updateBreaks(Rule.UPDATE_SCOPE, command -> command.getUpdate().setOnly("1-2"));
  }

  @Test
  void catchesAnUpdateThatStopsWhatAlreadyMatches() {
    updateBreaks(
        Rule.UPDATE_SCOPE,
        command -> command.getUpdate().getJob().getTask().setCommand("serve v1"));
  }

  @Test
  void catchesABatchThatIsTooLarge() {
    updateBreaks(
        Rule.BATCH_BOUND, command -> command.getUpdate().getJob().getUpdate().setBatch(List.of(1)));
  }

  @Test
  void catchesAMissingOrFalseReason() {
    viewsBreak(Rule.REASON, views -> views.jobs().forEach(job -> job.status().setWait(null)));
    for (Reason untrue : List.of(Reason.HELD, Reason.UNSATISFIABLE, Reason.QUEUE_MAX)) {
      viewsBreak(
          Rule.REASON,
          views ->
              views.jobs().stream()
                  .filter(job -> job.status().getWait() != null)
                  .forEach(job -> job.status().getWait().setReason(untrue)));
    }
  }

  @Test
  void catchesWorkThatWaitsBesideFreeRoom() {
    submissionBreaks(Rule.REASON, "urgent", job -> job.getTask().setResources(Map.of("cpu", 0L)));
  }

  @Test
  void catchesAUserWhoIsWronglyActiveOrNot() {
    viewsBreak(Rule.ACTIVE_USERS, views -> views.queues().get(0).setActiveUsers(List.of("bo")));
    viewsBreak(Rule.ACTIVE_USERS, views -> views.queues().get(0).setActiveUsers(List.of()));
  }

  @Test
  void catchesANodeLostTooSoon() {
    eventsBreak(
        Rule.LEASE,
        event -> {
          if (event.getConfigured() != null) {
            event.getConfigured().getSpec().setNodeTimeoutMs(600_000);
          }
        });
  }

  @Test
  void catchesAStopThatNoUpdateAskedFor() {
    eventsBreak(
        Rule.UPDATE_SCOPE,
        event -> {
          if (event.getStopping() != null) {
            event.getStopping().setCause(StopCause.UPDATED);
          }
        });
  }

  @Test
  void catchesAStatusThatWasNotPublished() {
    outputsBreak(Rule.STATUS, decisions -> decisions.statuses().remove("default/job/urgent"));
  }

  @Test
  void catchesADecisionThatARebuildChanged() {
    breaks(
        Rule.REBUILD,
        cluster -> {
          Doctor doctor = new Doctor(cluster, new Twin(cluster));
          doctor.outputs = decisions -> decisions.orders().removeIf(order -> doctor.hasRestarted);
          return doctor;
        });
  }

  private static void submissionBreaks(Rule rule, String name, Consumer<JobSpec> change) {
    commandsBreak(
        rule,
        command -> {
          if (command.getSubmit() != null && command.getSubmit().getJob().getName().equals(name)) {
            change.accept(command.getSubmit().getJob());
          }
        });
  }

  private static void updateBreaks(Rule rule, Consumer<Command> change) {
    commandsBreak(
        rule,
        command -> {
          if (command.getUpdate() != null) {
            change.accept(command);
          }
        });
  }

  private static void commandsBreak(Rule rule, Consumer<Command> commands) {
    doctored(
        rule,
        doctor -> {
          doctor.commands = commands;
          doctor.comparesViews = rule == Rule.REASON;
        });
  }

  private static void queueBreaks(Rule rule, Consumer<QueueSpec> change) {
    eventsBreak(
        rule,
        event -> {
          if (event.getConfigured() != null) {
            change.accept(event.getConfigured().getSpec().getQueues().get(0));
          }
        });
  }

  private static void eventsBreak(Rule rule, Consumer<Event> change) {
    outputsBreak(rule, decisions -> decisions.events().forEach(change));
  }

  private static void outputsBreak(Rule rule, Consumer<Decisions> change) {
    doctored(rule, doctor -> doctor.outputs = change);
  }

  private static void viewsBreak(Rule rule, Consumer<EngineViews> change) {
    doctored(rule, doctor -> doctor.views = change);
  }

  private static void doctored(Rule rule, Consumer<Doctor> treatment) {
    breaks(
        rule,
        cluster -> {
          Doctor doctor = new Doctor(cluster);
          treatment.accept(doctor);
          return doctor;
        });
  }

  private static void breaks(Rule rule, Function<SimulatedCluster, Observer> observer) {
    assertThatThrownBy(() -> run(observer)).hasMessageContaining(rule.title());
  }

  private static void run(Function<SimulatedCluster, Observer> observer) {
    new Runner().observedBy(observer).run(SOUND_RUN);
  }

  /** Stands between the cluster and a checker, and changes copies of what passes. */
  private static final class Doctor implements Observer {
    Consumer<Command> commands = command -> {};
    Consumer<Decisions> outputs = decisions -> {};
    Consumer<EngineViews> views = all -> {};
    boolean comparesViews = true;
    boolean hasRestarted;

    private final SimulatedCluster cluster;
    private final Observer patient;

    Doctor(SimulatedCluster cluster) {
      this(cluster, new Checker(cluster));
    }

    Doctor(SimulatedCluster cluster, Observer patient) {
      this.cluster = cluster;
      this.patient = patient;
    }

    @Override
    public void decided(Command command, long timeMs, Decisions made) {
      List<Decisions.Order> orders = new ArrayList<>();
      made.orders()
          .forEach(
              o -> orders.add(new Decisions.Order(o.node(), o.attemptId(), copy(o.placement()))));
      Decisions shown =
          new Decisions(
              orders,
              copies(made.events()),
              made.replies(),
              made.rejections(),
              made.outcomes(),
              new HashMap<>(made.statuses()));
      Command told = copy(command);
      if (told != null) {
        commands.accept(told);
      }
      outputs.accept(shown);
      patient.decided(told, timeMs, shown);
    }

    @Override
    public void passesEnded(long timeMs) {
      patient.passesEnded(timeMs);
    }

    @Override
    public void settled(long timeMs) {
      patient.settled(timeMs);
    }

    @Override
    public void restarted() {
      hasRestarted = true;
    }

    @Override
    public void stepEnded() {
      if (comparesViews && patient instanceof Checker checker) {
        EngineViews exact = EngineViews.of(cluster.engine());
        EngineViews shown =
            new EngineViews(
                exact.jobs().stream()
                    .map(j -> new EngineViews.Job(copy(j.status()), j.tasks()))
                    .toList(),
                copies(exact.nodes()),
                copies(exact.queues()),
                copies(exact.pastUse()));
        views.accept(shown);
        checker.check(shown);
      }
    }

    private static <R extends SpecificRecord> List<R> copies(List<R> records) {
      return records.stream().map(Doctor::copy).toList();
    }

    private static <R extends SpecificRecord> R copy(R original) {
      return original == null ? null : SpecificData.get().deepCopy(original.getSchema(), original);
    }
  }
}
