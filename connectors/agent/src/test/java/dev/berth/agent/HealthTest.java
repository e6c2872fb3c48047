package dev.berth.agent;

import static dev.berth.agent.TestNode.argv;
import static dev.berth.agent.TestNode.until;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import dev.berth.avro.HealthCheck;
import dev.berth.avro.Outcome;
import dev.berth.avro.TaskReport;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class HealthTest extends OnNode {
  @Test
  void checksOverHttpOnANamedPort() throws IOException {
    node.start();
    HealthCheck check = new HealthCheck("/healthz", "admin-ui", null, 100L, 600_000L);
    long id =
        node.place(
            node.held("echo $BERTH_PORT_HTTP $BERTH_PORT_ADMIN_UI >ports", ":")
                .setPorts(List.of("http", "admin-ui"))
                .setHealth(check));
    TaskReport started = node.awaitReport(id, report -> true);
    Map<String, Integer> ports = started.getPorts();
    assertThat(started.getHealthy()).isFalse();
    assertThat(ports.values()).hasSize(2).doesNotHaveDuplicates();
    until(() -> node.read("ports").equals(ports.get("http") + " " + ports.get("admin-ui") + "\n"));

    AtomicInteger status = new AtomicInteger(204);
    HttpServer server =
        HttpServer.create(
            new InetSocketAddress(InetAddress.getLoopbackAddress(), ports.get("admin-ui")), 0);
    server.createContext(
        "/healthz",
        exchange -> {
          exchange.sendResponseHeaders(status.get(), -1);
          exchange.close();
        });
    server.start();
    try {
      node.awaitReport(id, TaskReport::getHealthy);
      status.set(500);
      until(() -> !node.reports(id).stream().reduce((first, last) -> last).get().getHealthy());
      assertThat(node.reports(id)).allMatch(report -> report.getOutcome() == null);
    } finally {
      server.stop(0);
    }
  }

  @Test
  void aNewTaskDoesNotWaitForItsIntervalToBecomeHealthy() {
    node.start();
    HealthCheck check = new HealthCheck(null, null, "[ -e ready ] || ! touch ready", 600_000L, 0L);
    node.awaitReport(node.place(node.held(":", ":").setHealth(check)), TaskReport::getHealthy);

    assertThat(node.directory.resolve("ready")).exists();
  }

  @Test
  void staysHealthyOverARestartAndEndsAfterThreeFailures() throws IOException {
    node.start();
    Path fine = Files.createFile(node.directory.resolve("fine"));
    String command = "[ -e \"$FLAG\" ] || { echo failed >>checks; exit 9; }";
    long id =
        node.place(
            node.held(":", ":")
                .setEnv(Map.of("FLAG", "fine"))
                .setHealth(new HealthCheck(null, null, command, 100L, 0L)));
    node.awaitReport(id, TaskReport::getHealthy);
    node.closeAgent();
    node.start();
    until(
        () -> node.heartbeats().stream().anyMatch(heartbeat -> heartbeat.getSequence() >> 30 > 1));
    assertThat(node.reports(id).stream().dropWhile(report -> !report.getHealthy()))
        .hasSizeGreaterThan(1)
        .allMatch(TaskReport::getHealthy);
    Files.delete(fine);

    TaskReport end = node.awaitEnd(id);
    assertThat(end.getOutcome()).isEqualTo(Outcome.UNHEALTHY);
    assertThat(end.getMessage()).contains("3 health checks in a row", "exited 9");
    assertThat(node.read("checks")).hasLineCount(3);
  }

  /** Starts a process in another group and a daemon, and then does the rest. */
  private long placeWithUntidyCheck(String rest) {
    String command =
        "m='echo $$ >>pids; exec sleep 600'; timeout 600 sh -c \"$m\" & (setsid sh -c \"$m\" &);"
            + " until [ $(wc -l <pids) -ge 2 ]; do sleep 0.02; done; "
            + rest;
    HealthCheck check = new HealthCheck(null, null, command, 100L, 600_000L);
    return node.place(node.held(":", ":").setHealth(check));
  }

  @ParameterizedTest
  @ValueSource(strings = {"exit 0", "wait"})
  void allThatACheckStartsEndsWithIt(String rest) {
    node.start();
    long id = placeWithUntidyCheck(rest);
    List<Long> first = node.awaitPids(2).subList(0, 2);

    until(() -> first.stream().noneMatch(TestNode::lives));
    assertThat(node.reports(id)).allMatch(report -> report.getOutcome() == null);
  }

  @Test
  void aCheckThatAnAgentLeftBehindIsEndedByTheNext() {
    node.start();
    placeWithUntidyCheck("wait");
    List<Long> first = node.awaitPids(2).subList(0, 2);
    node.closeAgent();
    node.start();

    until(() -> first.stream().noneMatch(TestNode::lives));
  }

  @Test
  void aChecksMemoryIsNotTheTasks() {
    node.start();
    String hungry = "dd if=/dev/zero bs=64M count=1 | sleep 1";
    long id =
        node.place(
            argv("sleep", "600")
                .setResources(Map.of("memory", 16L << 20))
                .setHealth(new HealthCheck(null, null, hungry, 600_000L, 600_000L)));

    assertThat(node.awaitReport(id, report -> report.getHealthy() || report.getOutcome() != null))
        .extracting(TaskReport::getOutcome)
        .isNull();
  }
}
