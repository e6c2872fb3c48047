package dev.berth.agent;

import dev.berth.avro.Heartbeat;
import dev.berth.avro.TaskReport;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Sends a heartbeat as soon as there is news, and otherwise at an interval. Only one is on its way
 * at a time, so the news of a busy node gathers into few.
 */
final class Heartbeats {
  static final long COMPLETE_EVERY_MS = 10_000;

  private static final long LEAST_INTERVAL_MS = 50;
  private static final long RETRY_MS = 250;
  private static final long SLOW_MS = 10_000;

  /** Each start of the agent has its own run of this many bits of sequence numbers. */
  private static final int SEQUENCE_BITS = 36;

  /** Keeps a heartbeat with very many failures under the limit on a command. */
  private static final int MESSAGES_CHARS = 40_000;

  /** Which reports a heartbeat carries. Each scope includes those before it. */
  enum Scope {
    CHANGES,
    UNACKNOWLEDGED_ENDS,
    COMPLETE
  }

  private final Heartbeat template;
  private final long intervalMs;
  private final Attempts attempts;
  private final Ports ports;
  private final Lease lease;
  private final Function<Heartbeat, CompletableFuture<Long>> send;
  private final Executor agentThread;
  private long sequence;
  private boolean sending;
  private boolean failed;
  private boolean warned;
  private long sentMs;
  private long periodicAtMs;
  private long completeAtMs;

  /** The future that {@code send} gives has the broker's time of the record. */
  Heartbeats(
      Heartbeat template,
      long intervalMs,
      Attempts attempts,
      Ports ports,
      Lease lease,
      Function<Heartbeat, CompletableFuture<Long>> send,
      Executor agentThread) {
    this.template = template;
    this.intervalMs = intervalMs;
    this.attempts = attempts;
    this.ports = ports;
    this.lease = lease;
    this.send = send;
    this.agentThread = agentThread;
    this.sequence = template.getSequence();
  }

  /** What every heartbeat of this agent says. */
  static Heartbeat template(AgentSettings settings, NodeFacts node, Identity identity) {
    return Heartbeat.newBuilder()
        .setNode(node.name())
        .setIncarnation(identity.incarnation())
        .setSucceeds(Objects.requireNonNullElse(identity.succeeds(), ""))
        .setSequence(identity.starts() << SEQUENCE_BITS)
        .setAddress(node.address())
        .setVersion(
            Objects.requireNonNullElse(Agent.class.getPackage().getImplementationVersion(), "dev"))
        .setCapacity(node.capacity())
        .setLabels(settings.labels())
        .build();
  }

  /** Whether the broker has all that there is to say. */
  boolean areDelivered() {
    return !sending && !failed && !attempts.haveNews();
  }

  /** Sends one if it is due, and gives the time to call again. */
  long step(long nowMs) {
    if (sending) {
      if (nowMs - sentMs >= SLOW_MS) {
        warn("Kafka does not answer");
      }
      return nowMs + SLOW_MS;
    }
    // A short lease must not run out between two heartbeats.
    long everyMs =
        Math.max(LEAST_INTERVAL_MS, Math.min(intervalMs, attempts.shortestLeaseMs() / 4));
    if (!failed) {
      periodicAtMs = Math.min(periodicAtMs, sentMs + everyMs);
    }
    boolean periodic = nowMs >= periodicAtMs;
    if (!periodic && (failed || !attempts.haveNews())) {
      return periodicAtMs;
    }
    // After a silence the scheduler may have given the node up.
    boolean complete = failed || nowMs >= completeAtMs || nowMs - sentMs > 2 * everyMs + 500;
    if (complete) {
      completeAtMs = nowMs + COMPLETE_EVERY_MS;
      template.setGangPorts(ports.forGangs());
    }
    if (complete || periodic) {
      periodicAtMs = nowMs + everyMs;
    }
    Scope scope = complete ? Scope.COMPLETE : periodic ? Scope.UNACKNOWLEDGED_ENDS : Scope.CHANGES;
    Heartbeat heartbeat =
        Heartbeat.newBuilder(template).setSequence(++sequence).setComplete(complete).build();
    heartbeat.setLastAttemptId(attempts.lastAttemptId());
    heartbeat.setReports(withinLimit(attempts.takeReports(scope)));
    sending = true;
    sentMs = nowMs;
    var unused = send.apply(heartbeat).whenCompleteAsync(this::delivered, agentThread);
    return nowMs + SLOW_MS;
  }

  private void delivered(@Nullable Long brokerTimeMs, @Nullable Throwable failure) {
    long nowMs = Host.uptimeMs();
    sending = false;
    failed = brokerTimeMs == null;
    if (brokerTimeMs == null) {
      periodicAtMs = nowMs + RETRY_MS;
      Throwable cause = failure == null ? null : failure.getCause();
      warn(cause == null ? String.valueOf(failure) : String.valueOf(cause.getMessage()));
      return;
    }
    if (warned) {
      warned = false;
      Agent.LOG.warn("heartbeats are being delivered again");
    }
    try {
      lease.renew(sentMs, nowMs, brokerTimeMs);
    } catch (IOException e) {
      Agent.LOG.error("cannot write the lease, so tasks with onDisconnect: stop will stop", e);
    }
  }

  private void warn(String cause) {
    if (!warned) {
      warned = true;
      Agent.LOG.warn(
          "cannot deliver heartbeats: {}; still trying, and tasks run on unless they have"
              + " onDisconnect: stop",
          cause);
    }
  }

  private static List<TaskReport> withinLimit(List<TaskReport> reports) {
    int chars = 0;
    for (TaskReport report : reports) {
      chars += report.getMessage().length();
      if (chars > MESSAGES_CHARS) {
        report.setMessage("");
      }
    }
    return reports;
  }
}
