package dev.berth.cli.jobs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.avro.UpdatePolicy;
import dev.berth.cli.testing.Dev;
import dev.berth.cli.testing.Result;
import dev.berth.cli.testing.Running;
import org.junit.jupiter.api.Test;

/** {@code --wait} calls a service a success only once it has stayed up. */
class ServiceWaitTest {
  private final Dev dev = Dev.shared();

  private static String service(String name, String update, String command) {
    return "{name: %s, type: service, update: {%s}, command: '%s'}"
        .formatted(name, update, command);
  }

  private Result apply(String file) {
    return dev.berth().reading(file).run("apply", "-", "--wait");
  }

  @Test
  void aNewServiceThatStartsWellAndDiesWithinItsWatchFails() {
    String file = service("brief", "watch: 10m", "echo no database; sleep 0.5; exit 1");

    assertThat(apply(file).exits(1).err()).contains("brief keeps failing", "no database");
    dev.cancel("brief");
  }

  @Test
  void anUnchangedFileDoesNotMakeAYoungServiceASuccess() {
    String file = service("young", "watch: 10m", "exec sleep 600");
    dev.apply(file);
    dev.await(job -> job.get("healthy").asInt() == 1, "default", "jobs", "young");

    try (Running apply = dev.berth().reading(file).start("apply", "-", "--wait")) {
      apply.awaitOutput("must stay up for 10m");
      dev.cancel("young");
      assertThat(apply.awaitExit().exits(1).err()).contains("young cancelled");
    }
  }

  @Test
  void aServiceWithNoRoomForAnyInstanceIsWaitedFor() {
    String file =
        "{name: homeless, type: service, update: {watch: 1ms}, command: date, resources: {cpu: 1000}}";

    try (Running apply = dev.berth().reading(file).start("apply", "-", "--wait")) {
      apply.awaitOutput("unsatisfiable");
      dev.await(
          answer -> answer.get("steadyMs").asLong() > 3000,
          "default",
          "jobs",
          "homeless",
          "steady");
      dev.cancel("homeless");
      assertThat(apply.awaitExit().exits(1).err()).contains("homeless cancelled");
    }
  }

  @Test
  void anUpdateThatIsPausedWithAFailedInstanceFails() {
    String file =
        service("halted", "watch: 10m, maxFailures: 1", "%s")
            .replace("type:", "instances: 2, type:");
    dev.apply(file.formatted("exec sleep 600"));
    dev.await(job -> job.get("healthy").asInt() == 2, "default", "jobs", "halted");
    String broken = file.formatted("test $BERTH_INSTANCE = 1 && exec sleep 600");

    try (Running apply = dev.berth().reading(broken).start("apply", "-", "--wait")) {
      apply.awaitOutput("1 failed");
      dev.berth().run("rollout", "pause", "halted").succeeds();
      assertThat(apply.awaitExit().exits(1).err()).contains("berth: halted: update 1 paused");
    }
    dev.cancel("halted");
  }

  @Test
  void theDefaultWatchIsTheSchemas() {
    assertThat(UpdatePolicy.newBuilder().build().getWatchMs())
        .isEqualTo(JobSnapshot.DEFAULT_WATCH_MS);
  }
}
