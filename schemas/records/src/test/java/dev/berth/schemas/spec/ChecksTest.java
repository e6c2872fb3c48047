package dev.berth.schemas.spec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.berth.avro.Condition;
import dev.berth.avro.GangSpec;
import dev.berth.avro.GangStyle;
import dev.berth.avro.Heartbeat;
import dev.berth.avro.JobSpec;
import dev.berth.avro.JobType;
import dev.berth.avro.OnDisconnect;
import dev.berth.avro.Outcome;
import dev.berth.avro.PlacementPolicy;
import dev.berth.avro.PoolSpec;
import dev.berth.avro.QueueOrder;
import dev.berth.avro.QueueSpec;
import dev.berth.avro.Quota;
import dev.berth.avro.TaskReport;
import dev.berth.avro.TaskSpec;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Records that no file can spell but a producer can encode. The files' tests cover the rest. */
class ChecksTest {
  @Test
  void passesTheLeastThatCanBeSent() {
    assertThatCode(
            () -> {
              JobCheck.check(job());
              PoolCheck.check(PoolSpec.newBuilder().build());
              NodeCheck.check(heartbeat());
            })
        .doesNotThrowAnyException();
  }

  @Test
  void refusesJobs() {
    assertJob(job -> job.setTask(null), "invalid command");
    assertJob(job -> job.setType(JobType.UNKNOWN), "invalid type");
    assertJob(job -> job.setAfter(Map.of("a", Condition.UNKNOWN)), "invalid after");
    assertJob(
        job -> job.setGang(new GangSpec(null, 1L, GangStyle.UNKNOWN, null)), "invalid gang.style");
    assertJob(job -> job.getTask().setOnDisconnect(OnDisconnect.UNKNOWN), "invalid onDisconnect");
    assertJob(job -> job.getTask().setArgv(List.of("ls")), "invalid command");
    assertJob(job -> job.getTask().setTimeLimitMs(Long.MAX_VALUE), "limit timeLimit");
    assertJob(job -> job.getTask().setStopGraceMs(Long.MIN_VALUE), "invalid stopGrace");
    assertJob(job -> job.getTask().setResources(Map.of("cpu", -1L)), "invalid resources.cpu");
    assertJob(
        job -> job.getTask().setResources(Map.of("memory", Long.MIN_VALUE)),
        "invalid resources.memory");
    assertJob(job -> job.getTask().setResources(Map.of("x", Long.MAX_VALUE)), "limit resources.x");
    assertJob(job -> job.getTask().setResources(resources(33)), "limit resources");
    assertJob(job -> job.getTask().setCommand("x".repeat(256 * 1024 + 1)), "limit command");
    assertJob(
        job -> job.getTask().setResources(Map.of("memory", 512L)), "invalid resources.memory");
    assertJob(job -> job.getTask().setEnv(Map.of("A", "x".repeat(128 * 1024 - 2))), "limit env");
    assertJob(job -> job.getTask().setEnv(Map.of("A", "€".repeat(44_000))), "limit env");
    assertJob(job -> job.getTask().setCommand("x".repeat(128 * 1024)), "limit command");
    assertJob(job -> job.getTask().setWorkdir("/x".repeat(2_048)), "limit workdir");
    assertJob(job -> job.setName("x".repeat(129)), "limit name");
    assertJob(job -> job.setQueue("a.".repeat(10) + "a"), "limit queue");
    assertJob(job -> job.setQueue("a."), "invalid queue");
  }

  @Test
  void refusesAGangWhosePlacementsAreTooLargeTogether() {
    assertJob(
        job -> {
          job.setInstances(1000);
          job.setGang(GangSpec.newBuilder().build());
          job.getTask().setCommand("x".repeat(40_000));
        },
        "limit gang");
  }

  @Test
  void refusesPools() {
    assertQueue(queue -> queue.setWeight(Double.NaN), "invalid queues.a.weight");
    assertQueue(queue -> queue.setWeight(Double.POSITIVE_INFINITY), "invalid queues.a.weight");
    assertQueue(queue -> queue.setOrder(QueueOrder.UNKNOWN), "invalid queues.a.order");
    assertQueue(queue -> queue.setMax(new Quota(Double.NaN, Map.of())), "invalid queues.a.max");
    assertQueue(queue -> queue.setMax(new Quota(5.0, Map.of("cpu", 1L))), "invalid queues.a.max");
    assertQueue(queue -> queue.setPath("b.a"), "invalid queues.b.a");
    assertQueue(queue -> queue.setPath(""), "invalid queues..name");
    assertQueue(queue -> queue.setAgeLimitMs(Long.MAX_VALUE), "limit queues.a.ageLimit");
    QueueSpec queue = QueueSpec.newBuilder().setPath("a").build();
    PoolSpec twins = PoolSpec.newBuilder().setQueues(List.of(queue, queue)).build();
    assertRefused(() -> PoolCheck.check(twins), "invalid queues.a");
    PoolSpec unknown = PoolSpec.newBuilder().setPlacement(PlacementPolicy.UNKNOWN).build();
    assertRefused(() -> PoolCheck.check(unknown), "invalid placement");
  }

  @Test
  void refusesHeartbeats() {
    assertNode(node -> node.setNode("a/b"), "invalid node");
    assertNode(node -> node.setIncarnation(""), "invalid incarnation");
    assertNode(node -> node.setSequence(-1), "invalid sequence");
    assertNode(node -> node.setAddress("a,b"), "invalid address");
    assertNode(node -> node.setCapacity(Map.of("gpu", 1500L)), "invalid capacity.gpu");
    assertNode(node -> node.setCapacity(Map.of("gpu", 1_025_000L)), "limit capacity");
    assertNode(node -> node.setCapacity(Map.of("cpu", Long.MAX_VALUE)), "limit capacity.cpu");
    assertNode(node -> node.setCapacity(resources(33)), "limit capacity");
    assertNode(node -> node.setLabels(Map.of("rack", "\033[2J")), "invalid labels");
    assertNode(node -> node.setLabels(Map.of("node", "other")), "invalid labels.node");
    assertNode(node -> node.setGangPorts("65000-66000"), "invalid gangPorts");
    TaskReport unknown =
        TaskReport.newBuilder().setAttemptId(1).setOutcome(Outcome.UNKNOWN).build();
    assertNode(node -> node.setReports(List.of(unknown)), "invalid outcome");
  }

  private static JobSpec job() {
    return JobSpec.newBuilder().setTask(TaskSpec.newBuilder().setCommand("true").build()).build();
  }

  private static Heartbeat heartbeat() {
    return Heartbeat.newBuilder().setNode("n1").setIncarnation("i").setSequence(0).build();
  }

  private static Map<String, Long> resources(int count) {
    return IntStream.range(0, count).boxed().collect(Collectors.toMap(i -> "r" + i, i -> 1L));
  }

  private static void assertJob(Consumer<JobSpec> fault, String codeAndKey) {
    JobSpec job = job();
    fault.accept(job);
    assertRefused(() -> JobCheck.check(job), codeAndKey);
  }

  private static void assertQueue(Consumer<QueueSpec> fault, String codeAndKey) {
    QueueSpec queue = QueueSpec.newBuilder().setPath("a").build();
    fault.accept(queue);
    PoolSpec pool = PoolSpec.newBuilder().setQueues(List.of(queue)).build();
    assertRefused(() -> PoolCheck.check(pool), codeAndKey);
  }

  private static void assertNode(Consumer<Heartbeat> fault, String codeAndKey) {
    Heartbeat heartbeat = heartbeat();
    fault.accept(heartbeat);
    assertRefused(() -> NodeCheck.check(heartbeat), codeAndKey);
  }

  private static void assertRefused(Runnable check, String codeAndKey) {
    Refusal refusal = catchThrowableOfType(Refusal.class, check::run);
    assertThat(refusal).as(codeAndKey).isNotNull();
    assertThat(Codes.of(refusal.code()) + " " + refusal.getMessage()).startsWith(codeAndKey + ": ");
  }
}
