package dev.berth.agent.disk;

import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The content of node.json.
 *
 * @param starts rises with each agent of this incarnation, and so keeps heartbeats' numbers rising
 * @param succeeds the incarnation that the directory had before it was found in a new place
 * @param place what no copy of the directory has, and no later boot; null if it was never noted
 * @param installation the Kafka cluster and prefix that heartbeats go to; null if never noted
 */
public record NodeIdentity(
    int version,
    String pool,
    String node,
    String incarnation,
    long starts,
    @Nullable String succeeds,
    @Nullable String place,
    @Nullable String installation) {

  /** Each start of the agent has its own run of this many bits of sequence numbers. */
  private static final int SEQUENCE_BITS = 30;

  /** Between these, any date leads past release 0.1.0's longer runs, and none overflows. */
  private static final long FIRST_SECOND = 1L << 30;

  private static final long LAST_SECOND = 1L << 32;

  static NodeIdentity fresh(String pool, String node, @Nullable String succeeds, String place) {
    String incarnation = UUID.randomUUID().toString();
    return new NodeIdentity(
        VersionedJson.VERSION, pool, node, incarnation, 1, succeeds, place, null);
  }

  /** By the date too, since a backup that was restored in place has an old count. */
  NodeIdentity restartedIn(String newPlace) {
    long second = Math.max(FIRST_SECOND, Math.min(LAST_SECOND, System.currentTimeMillis() / 1000));
    long next = Math.max(starts + 1, second);
    return new NodeIdentity(
        VersionedJson.VERSION, pool, node, incarnation, next, succeeds, newPlace, installation);
  }

  NodeIdentity joined(String other) {
    return new NodeIdentity(version, pool, node, incarnation, starts, succeeds, place, other);
  }

  /** Above that of every heartbeat of an earlier agent. */
  public long firstSequence() {
    return starts << SEQUENCE_BITS;
  }
}
