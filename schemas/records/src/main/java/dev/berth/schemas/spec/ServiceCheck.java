package dev.berth.schemas.spec;

import dev.berth.avro.Expose;
import dev.berth.avro.JobSpec;
import dev.berth.avro.JobType;
import dev.berth.avro.OnDisconnect;
import dev.berth.avro.UpdatePolicy;
import java.util.List;
import java.util.regex.Pattern;

/** The part of {@link JobCheck} that concerns how a service is found, placed and updated. */
final class ServiceCheck {
  private static final int HOST_CHARS = 253;
  private static final Pattern HOST = Pattern.compile("[a-z0-9][a-z0-9-]*(\\.[a-z0-9][a-z0-9-]*)*");

  /** Evictions and drains wait for it too. */
  private static final long LONGEST_SHUTDOWN_DELAY_MS = 600_000;

  private ServiceCheck() {}

  static void check(JobSpec job) {
    boolean service = job.getType() == JobType.SERVICE;
    if (job.getUpdate() != null) {
      Expect.within(() -> update(job, job.getUpdate()), "update");
    }
    if (job.getShutdownDelayMs() != 0) {
      TaskCheck.requireService("shutdownDelay", service);
      Expect.duration("shutdownDelay", job.getShutdownDelayMs(), 0);
      if (job.getShutdownDelayMs() > LONGEST_SHUTDOWN_DELAY_MS) {
        throw Refusal.limit(
                "the limit is %s, found %s"
                    .formatted(
                        Durations.format(LONGEST_SHUTDOWN_DELAY_MS),
                        Durations.format(job.getShutdownDelayMs())))
            .under("shutdownDelay");
      }
    }
    if (job.getExpose() != null) {
      TaskCheck.requireService("expose", service);
      Expect.within(() -> expose(job, job.getExpose()), "expose");
    }
    if (job.getEveryNode()) {
      TaskCheck.requireService("everyNode", service);
      everyNode(job);
    }
  }

  private static void update(JobSpec job, UpdatePolicy update) {
    if (update.getBatch().isEmpty()) {
      throw Expect.invalid("batch", "expected at least one size, found none");
    }
    for (int size : update.getBatch()) {
      Expect.atLeast("batch", size, 1);
    }
    Expect.duration("watch", update.getWatchMs(), 0);
    Expect.atLeast("maxFailures", update.getMaxFailures(), 0);
    if (update.getDeadlineMs() != null) {
      Expect.duration("deadline", update.getDeadlineMs(), 1);
    }
    Expect.atLeast("surge", update.getSurge(), 0);
    if (update.getSurge() > 0) {
      surge(job);
    }
  }

  private static void surge(JobSpec job) {
    TaskCheck.requireService("surge", job.getType() == JobType.SERVICE);
    if (job.getEveryNode()) {
      throw Expect.invalid(
          "surge",
          "with everyNode each node has one instance, so a replacement could never have room; drop one of the two");
    }
    if (Specs.tasks(job).stream().anyMatch(task -> task.getOnDisconnect() == OnDisconnect.STOP)) {
      throw Expect.invalid(
          "surge",
          "it runs two copies of an instance, which `onDisconnect: stop` rules out; drop one of the two");
    }
  }

  private static void expose(JobSpec job, Expose expose) {
    Expect.withinLimit("host", expose.getHost().length(), HOST_CHARS, "characters");
    if (!HOST.matcher(expose.getHost()).matches()) {
      throw Expect.invalid(
          "host",
          "expected a host name in lower case, like web.example.com, found "
              + Text.quote(expose.getHost()));
    }
    List<String> ports =
        Specs.tasks(job).stream().flatMap(task -> task.getPorts().stream()).distinct().toList();
    if (ports.isEmpty()) {
      throw Refusal.invalid("a route needs a port; add ports: [http]");
    }
    if (expose.getPort() == null ? job.getRoles().size() > 1 : !ports.contains(expose.getPort())) {
      throw Expect.invalid(
          "port",
          "expected one of the ports %s, found %s"
              .formatted(
                  Text.clip(ports.toString(), 200),
                  expose.getPort() == null ? "none" : Text.quote(expose.getPort())));
    }
  }

  private static void everyNode(JobSpec job) {
    notWithEveryNode("roles", !job.getRoles().isEmpty());
    notWithEveryNode("instances", job.getInstances() != 1);
    notWithEveryNode("maxRunning", job.getMaxRunning() != null);
    notWithEveryNode("maxPer", !job.getTask().getMaxPer().isEmpty());
  }

  private static void notWithEveryNode(String key, boolean given) {
    if (given) {
      throw Expect.invalid(
          key, "with everyNode each node has one instance; choose the nodes with constraints");
    }
  }
}
