package dev.berth.link;

import dev.berth.avro.Heartbeat;
import dev.berth.avro.Rejection;
import dev.berth.avro.RejectionCode;
import dev.berth.schemas.spec.Text;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Tells the operator when the scheduler refuses this node. That is all it need do: a refused
 * incarnation gets no placements, so it runs nothing, and its next heartbeat is its next try.
 */
final class NodeRefusals {
  private static final Logger LOG = LoggerFactory.getLogger(NodeRefusals.class);
  private static final long REPEAT_MS = 300_000;

  private final String pool;
  private final Heartbeat self;
  private final long quietMs;
  private volatile @Nullable String refusal;
  private @Nullable RejectionCode code;
  private long heardMs;
  private long saidMs;

  NodeRefusals(String pool, Heartbeat self, long heartbeatMs) {
    this.pool = pool;
    this.self = self;
    this.quietMs = 2 * (HeartbeatSender.COMPLETE_EVERY_MS + heartbeatMs);
  }

  Optional<String> current() {
    return Optional.ofNullable(refusal);
  }

  /** A refused drain names the node too, but it has a request id and a heartbeat has none. */
  boolean concernsUs(Rejection rejection) {
    return pool.equals(rejection.getPool())
        && self.getNode().equals(rejection.getNode())
        && rejection.getRequestId().isEmpty()
        && (rejection.getCode() != RejectionCode.CONFLICT
            || rejection.getMessage().contains(self.getIncarnation()));
  }

  void hear(Rejection rejection, long nowMs) {
    String cause = Text.printable(rejection.getMessage());
    String line =
        rejection.getCode() == RejectionCode.CONFLICT
            ? "fenced off: another agent is node %s in pool %s (%s). This one runs nothing and keeps trying; stop the other, or give this one another node name"
                .formatted(self.getNode(), pool, cause)
            : "the scheduler refuses node %s: %s. The agent runs nothing and keeps trying"
                .formatted(self.getNode(), cause);
    if (rejection.getCode() != code || nowMs - saidMs >= REPEAT_MS) {
      LOG.warn(line);
      saidMs = nowMs;
    }
    refusal = line;
    code = rejection.getCode();
    heardMs = nowMs;
  }

  void expire(long nowMs) {
    if (nowMs - heardMs > quietMs) {
      clear();
    }
  }

  void clear() {
    if (refusal != null) {
      LOG.warn("node {} is no longer refused", self.getNode());
      refusal = null;
      code = null;
    }
  }
}
