package dev.berth.engine.placement;

import dev.berth.engine.resources.MutableRoom;
import dev.berth.engine.resources.Room;
import dev.berth.engine.search.GangFit;
import dev.berth.engine.state.Attempt;
import dev.berth.engine.state.Gang;
import dev.berth.engine.state.Node;
import dev.berth.engine.state.Spot;
import dev.berth.engine.state.Variant;
import dev.berth.engine.work.Effort;
import dev.berth.schemas.spec.Limits;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Nodes' room as attempts end, with a running count of places for each of a gang's variants. */
final class GangForecast {
  private final Map<Node, MutableRoom> rooms = new LinkedHashMap<>();
  private final Effort effort;
  private final GangFit fit;
  private final @Nullable String within;
  private final List<Variant> variants;
  private final long[] needed;
  private final long[] missing;
  private final Map<String, long[]> missingByDomain = new HashMap<>();

  /** The domains that have enough places for each variant. */
  private final Set<String> promising = new HashSet<>();

  GangForecast(Gang gang, Effort effort) {
    this.effort = effort;
    Map<Variant, Integer> needs = gang.needs();
    fit = GangFit.inPass(gang, effort);
    within = gang.within();
    variants = List.copyOf(needs.keySet());
    needed = needs.values().stream().mapToLong(count -> count).toArray();
    missing = needed.clone();
  }

  MutableRoom roomOf(Node node) {
    MutableRoom room = rooms.get(node);
    if (room == null) {
      room = node.freeLessClaims();
      rooms.put(node, room);
      count(node, room, -1);
    }
    return room;
  }

  void end(Attempt attempt) {
    MutableRoom room = roomOf(attempt.node);
    count(attempt.node, room, 1);
    room.give(attempt.request(), attempt.devices);
    count(attempt.node, room, -1);
    rooms.remove(attempt.node);
    rooms.put(attempt.node, room);
  }

  private @Nullable String domainOf(Node node) {
    return within == null ? "" : node.labels().get(within);
  }

  private void count(Node node, Room room, int sign) {
    effort.spendOnLayout(1L + variants.size());
    String domain = domainOf(node);
    long[] here = missingByDomain.computeIfAbsent(domain, unused -> needed.clone());
    for (int i = 0; i < missing.length; i++) {
      Variant variant = variants.get(i);
      if (variant.shape().matches(node)) {
        int places = room.copiesOf(variant.request(), Limits.GANG_INSTANCES);
        missing[i] += (long) sign * places;
        here[i] +=
            (long) sign * Math.min(places, variant.task().getMaxPer().getOrDefault("node", places));
      }
    }
    if (domain != null && none(here)) {
      promising.add(domain);
    } else {
      promising.remove(domain);
    }
  }

  private static boolean none(long[] missing) {
    return Arrays.stream(missing).allMatch(count -> count <= 0);
  }

  boolean mayFit() {
    return none(missing);
  }

  /** Prefers the nodes that come free last, so that those free now are left to others. */
  @Nullable List<Spot> fit() {
    if (promising.isEmpty()) {
      return null;
    }
    effort.spendOnLayout(rooms.size());
    List<Node> nodes = new ArrayList<>(rooms.keySet());
    nodes.removeIf(node -> !promising.contains(domainOf(node)));
    Collections.reverse(nodes);
    return fit.fit(nodes, this::roomOf, false);
  }
}
