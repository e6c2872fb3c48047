package dev.berth.agent;

import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The content of node.json.
 *
 * @param starts how many agents have had this incarnation, which keeps heartbeats' numbers rising
 * @param succeeds the incarnation that the directory had before it was found in a new place
 * @param place what no copy of the directory has, and no later boot; null if it was never noted
 */
record Identity(
    int version,
    String pool,
    String node,
    String incarnation,
    long starts,
    @Nullable String succeeds,
    @Nullable String place) {

  static Identity fresh(String pool, String node, @Nullable String succeeds, String place) {
    return new Identity(
        VersionedJson.VERSION, pool, node, UUID.randomUUID().toString(), 1, succeeds, place);
  }

  Identity restartedIn(String newPlace) {
    return new Identity(
        VersionedJson.VERSION, pool, node, incarnation, starts + 1, succeeds, newPlace);
  }
}
