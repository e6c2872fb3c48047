package dev.berth.agent;

import dev.berth.avro.Placement;
import dev.berth.kafka.Connection;
import dev.berth.kafka.Entry;
import dev.berth.kafka.Follower;
import dev.berth.kafka.Listener;
import dev.berth.kafka.Reading;
import dev.berth.schemas.SetupException;
import dev.berth.schemas.wire.Keys;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Executor;

/** Hands this incarnation's placements to the agent's thread, a whole poll at a time. */
final class PlacementFeed implements Listener<Placement> {
  private final Identity identity;
  private final String keyPrefix;
  private final Executor agentThread;
  private final Attempts attempts;
  private final Refusals refusals;
  private Map<Long, Order> polled = new HashMap<>();

  PlacementFeed(Identity identity, Executor agentThread, Attempts attempts, Refusals refusals) {
    this.identity = identity;
    this.keyPrefix = Keys.placementPrefix(identity.pool(), identity.node());
    this.agentThread = agentThread;
    this.attempts = attempts;
    this.refusals = refusals;
  }

  Follower follow(Connection connection) {
    Reading<Placement> reading =
        Reading.of(connection.topics().placements())
            .partitionOfNode(identity.node())
            .keys(key -> key.startsWith(keyPrefix));
    return Follower.start(connection, reading, this);
  }

  @Override
  public void onEntry(Entry<Placement> entry) {
    String id = entry.key().substring(keyPrefix.length());
    Placement placement = entry.value();
    if (!id.matches(DataDirectory.ATTEMPT_ID)
        || (placement != null && placement.getAttemptId() != Long.parseLong(id))) {
      onUndecodable("placements", entry.partition(), entry.offset(), "its key names no attempt");
    } else if (placement == null) {
      polled.put(Long.valueOf(id), new Order.Tombstone(entry.timestampMs()));
    } else if (placement.getIncarnation().equals(identity.incarnation())) {
      polled.put(Long.valueOf(id), new Placed(placement, entry.timestampMs()));
    }
  }

  @Override
  public void onUnknownValue(String key) {
    String id = key.substring(keyPrefix.length());
    if (id.matches(DataDirectory.ATTEMPT_ID)) {
      onPolled();
      agentThread.execute(() -> attempts.cannotRead(Long.parseLong(id)));
    }
  }

  @Override
  public void onPolled() {
    if (polled.isEmpty()) {
      return;
    }
    Map<Long, Order> batch = polled;
    polled = new HashMap<>();
    agentThread.execute(
        () ->
            batch.forEach(
                (attemptId, order) -> {
                  attempts.receive(attemptId, order);
                  if (order instanceof Placed placed && placed.placement().getTask() != null) {
                    refusals.clear();
                  }
                }));
  }

  @Override
  public void onCaughtUp() {
    agentThread.execute(attempts::catchUp);
  }

  @Override
  public void onRestart() {
    polled.clear();
    agentThread.execute(attempts::forgetPlacements);
  }

  @Override
  public void onTrouble(SetupException trouble) {
    Agent.LOG.warn("cannot read placements: {}", trouble.getMessage());
  }
}
