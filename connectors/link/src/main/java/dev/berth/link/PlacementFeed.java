package dev.berth.link;

import dev.berth.avro.Heartbeat;
import dev.berth.avro.Placement;
import dev.berth.kafka.Entry;
import dev.berth.kafka.Listener;
import dev.berth.kafka.Reading;
import dev.berth.schemas.SetupException;
import dev.berth.schemas.wire.Keys;
import dev.berth.schemas.wire.Topics;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Executor;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Gathers this incarnation's placements, and hands over the latest record of each attempt once the
 * topic has been read to its end. A record that is missing says nothing: the topic may be damaged.
 */
final class PlacementFeed implements Listener<Placement> {
  private static final Logger LOG = LoggerFactory.getLogger(PlacementFeed.class);
  private static final Pattern ATTEMPT_ID = Pattern.compile("0|[1-9][0-9]{0,17}");

  private final Heartbeat self;
  private final String keyPrefix;
  private final Executor linkThread;
  private final NodeWork work;
  private final NodeRefusals refusals;

  // Of the reading thread.
  private List<PlacementOrder> polled = new ArrayList<>();
  private boolean replaying = true;

  // Of the link's thread.
  private final Map<Long, PlacementOrder> unobeyed = new TreeMap<>();
  private boolean caughtUp;

  PlacementFeed(
      String pool, Heartbeat self, Executor linkThread, NodeWork work, NodeRefusals refusals) {
    this.self = self;
    this.keyPrefix = Keys.placementPrefix(pool, self.getNode());
    this.linkThread = linkThread;
    this.work = work;
    this.refusals = refusals;
  }

  Reading<Placement> reading(Topics topics) {
    return Reading.of(topics.placements())
        .partitionOfNode(self.getNode())
        .keys(key -> key.startsWith(keyPrefix));
  }

  void deliver() {
    if (caughtUp) {
      unobeyed.values().forEach(work::obey);
      unobeyed.clear();
    }
  }

  private void receive(PlacementOrder order) {
    Placement placement = order.placement();
    if (placement == null && !work.knows(order.attemptId())) {
      unobeyed.remove(order.attemptId());
    } else {
      unobeyed.put(order.attemptId(), order);
    }
    if (placement != null && placement.getTask() != null) {
      refusals.clear();
    }
  }

  @Override
  public void onEntry(Entry<Placement> entry) {
    long id = attemptIdOf(entry.key());
    Placement placement = entry.value();
    if (id < 0 || (placement != null && placement.getAttemptId() != id)) {
      onUndecodable("placements", entry.partition(), entry.offset(), "its key names no attempt");
    } else if (placement == null || placement.getIncarnation().equals(self.getIncarnation())) {
      polled.add(new PlacementOrder(id, placement, entry.timestampMs(), replaying));
    }
  }

  /** A record that cannot be decoded overrides those before it, and orders nothing. */
  @Override
  public void onUnknownValue(String key) {
    onPolled();
    linkThread.execute(() -> unobeyed.remove(attemptIdOf(key)));
  }

  private long attemptIdOf(String key) {
    String id = key.substring(keyPrefix.length());
    return ATTEMPT_ID.matcher(id).matches() ? Long.parseLong(id) : -1;
  }

  @Override
  public void onPolled() {
    if (!polled.isEmpty()) {
      List<PlacementOrder> batch = polled;
      polled = new ArrayList<>();
      linkThread.execute(() -> batch.forEach(this::receive));
    }
  }

  @Override
  public void onCaughtUp() {
    replaying = false;
    linkThread.execute(() -> caughtUp = true);
  }

  @Override
  public void onRestart() {
    polled.clear();
    replaying = true;
    linkThread.execute(
        () -> {
          caughtUp = false;
          unobeyed.clear();
        });
  }

  @Override
  public void onTrouble(SetupException trouble) {
    LOG.warn("cannot read placements: {}", trouble.getMessage());
  }
}
