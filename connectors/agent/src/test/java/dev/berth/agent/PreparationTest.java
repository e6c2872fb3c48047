package dev.berth.agent;

import static dev.berth.agent.TestNode.shell;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.agent.driver.TaskDriver;
import dev.berth.agent.driver.TaskLaunch;
import dev.berth.avro.LogStream;
import dev.berth.avro.Outcome;
import dev.berth.avro.TaskReport;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A driver that takes as long to prepare as the test likes, as when it pulls an image. */
class PreparationTest extends OnNode {
  private final CountDownLatch begun = new CountDownLatch(1);
  private final CountDownLatch pulled = new CountDownLatch(1);
  private final AtomicBoolean interrupted = new AtomicBoolean();
  private Agent agent;
  private long slow;

  @BeforeEach
  void placeASlowTask() throws InterruptedException {
    agent = node.start(Map.of(), this::slowed);
    slow = node.place(node.held("echo >>ran; exit 0", ":").setEnv(Map.of("PULL", "")));
    assertThat(begun.await(1, TimeUnit.MINUTES)).isTrue();
  }

  private TaskDriver slowed(TaskDriver real) {
    return (TaskDriver)
        Proxy.newProxyInstance(
            getClass().getClassLoader(),
            new Class<?>[] {TaskDriver.class},
            (proxy, method, arguments) -> {
              if (method.getName().equals("prepare")) {
                pull(((TaskLaunch) arguments[0]).environment());
              }
              try {
                return method.invoke(real, arguments);
              } catch (InvocationTargetException e) {
                throw e.getCause();
              }
            });
  }

  private void pull(Map<String, String> environment) throws IOException, InterruptedException {
    if (environment.containsKey("FAIL")) {
      throw new IOException("Input/output error");
    }
    if (environment.containsKey("PULL")) {
      begun.countDown();
      try {
        pulled.await();
      } catch (InterruptedException e) {
        interrupted.set(true);
        throw e;
      }
    }
  }

  @Test
  void delaysNoHeartbeatAndNoOtherTask() {
    assertThat(node.run(shell("echo meanwhile"))).isEqualTo("meanwhile\n");
    node.nextHeartbeat(heartbeat -> true);
    node.nextHeartbeat(heartbeat -> true);
    assertThat(node.reports(slow)).isEmpty();

    pulled.countDown();
    assertThat(node.awaitEnd(slow).getExitCode()).isZero();
  }

  @Test
  void isCancelledByAStop() {
    node.stop(slow);

    assertThat(node.awaitEnd(slow).getOutcome()).isEqualTo(Outcome.STOPPED);
    assertThat(interrupted).isTrue();
    assertThat(node.awaitOutput(slow, LogStream.STDOUT)).isEmpty();
    assertThat(node.read("ran")).isEmpty();
  }

  @Test
  void isNotLaunchedByTheNextAgent() {
    node.closeAgent();
    assertThat(interrupted).isTrue();
    node.start();

    assertThat(node.awaitEnd(slow).getOutcome()).isEqualTo(Outcome.LOST);
    assertThat(node.read("ran")).isEmpty();
  }

  @Test
  void isGivenBackWhenTheNodeShutsDown() {
    agent.stopTasks();

    assertThat(node.awaitEnd(slow).getMessage()).contains("shut down");
  }

  @Test
  void aDiskErrorIsTheNodesFault() {
    TaskReport end = node.awaitEnd(node.place(shell("true").setEnv(Map.of("FAIL", ""))));

    assertThat(end.getNodeFault()).isTrue();
    assertThat(end.getMessage()).contains("Input/output error");
  }
}
