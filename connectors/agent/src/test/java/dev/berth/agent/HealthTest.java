package dev.berth.agent;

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
        () -> node.heartbeats().stream().anyMatch(heartbeat -> heartbeat.getSequence() >> 36 == 2));
    assertThat(node.reports(id).stream().dropWhile(report -> !report.getHealthy()))
        .hasSizeGreaterThan(1)
        .allMatch(TaskReport::getHealthy);
    Files.delete(fine);

    TaskReport end = node.awaitEnd(id);
    assertThat(end.getOutcome()).isEqualTo(Outcome.UNHEALTHY);
    assertThat(end.getMessage()).contains("3 health checks in a row", "exited 9");
    assertThat(node.read("checks")).hasLineCount(3);
  }

  @Test
  void failuresCountOnlyInARowAfterTheGraceAndOncePerInterval() {
    HealthWatch watch =
        new HealthWatch(new HealthCheck(null, null, ":", 5_000L, 30_000L), 0, false);
    for (long nowMs = 0; nowMs < 40_000; nowMs = watch.dueMs()) {
      watch.finish(false, nowMs);
      assertThat(watch.hasFailed()).isFalse();
      assertThat(watch.dueMs() - nowMs).isBetween(50L, 1_000L);
    }
    watch.finish(true, 40_000);
    assertThat(watch.dueMs()).isEqualTo(45_000);
    watch.finish(false, 45_000);
    watch.finish(false, 50_000);
    assertThat(watch.hasFailed()).isFalse();
    watch.finish(false, 55_000);
    assertThat(watch.hasFailed()).isTrue();
  }
}
