package dev.berth.engine.search;

import dev.berth.engine.resources.MutableResources;
import dev.berth.engine.resources.MutableRoom;
import dev.berth.engine.resources.Resources;
import dev.berth.engine.resources.Room;
import dev.berth.engine.state.Gang;
import dev.berth.engine.state.Node;
import dev.berth.engine.state.Spot;
import dev.berth.engine.state.Variant;
import dev.berth.engine.work.Effort;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Fits a gang's minimum on given rooms, changing none of them. Each domain of its {@code within}
 * gets a plain try. Backtracking is rationed over all of them, however many there are.
 */
public final class GangFit {
  private static final int BACKTRACKS_PER_TRY = 50_000;
  private static final int BACKTRACKS_PER_GANG = 400_000;

  /** What a try may take once the ration is spent. */
  private static final int FEWEST_BACKTRACKS = 20;

  private static final int WORK_PER_ROOM = 3;

  private final Gang gang;
  private final Effort effort;
  private final boolean inPass;
  private final Map<Variant, Integer> needs;
  private final Resources total;
  private int backtracks;

  private GangFit(Gang gang, Effort effort, boolean inPass) {
    this.gang = gang;
    this.effort = effort;
    this.inPass = inPass;
    this.needs = gang.needs();
    this.total = gang.total();
    this.backtracks =
        inPass ? Math.min(BACKTRACKS_PER_GANG, effort.backtracksLeft()) : BACKTRACKS_PER_GANG;
  }

  /** Shares the pass's ration with other gangs. */
  public static GangFit inPass(Gang gang, Effort effort) {
    return new GangFit(gang, effort, true);
  }

  /** For a verdict on the gang, which must not depend on who else waits. */
  static GangFit alone(Gang gang, Effort effort) {
    return new GangFit(gang, effort, false);
  }

  /**
   * A spot for each member, or null. With {@code spread}, members share nodes only if they must.
   */
  public @Nullable List<Spot> fit(List<Node> nodes, Function<Node, Room> roomOf, boolean spread) {
    spend(nodes.size());
    Stream<GangLayout> layouts =
        domains(gang, nodes).stream()
            .map(domain -> layoutOn(domain, roomOf))
            .filter(Objects::nonNull);
    int all = gang.job.instances.ids().size();
    if (gang.within() != null && all > gang.min()) {
      // The members beyond the minimum must follow into the same place.
      layouts =
          layouts.sorted(Comparator.comparingLong(layout -> -Math.min(all, layout.fewestPlaces())));
    }
    for (Iterator<GangLayout> each = layouts.iterator(); each.hasNext(); ) {
      GangLayout layout = each.next();
      if (search(layout, spread) || search(layout, !spread)) {
        return layout.spots();
      }
    }
    return null;
  }

  /** The sets of nodes that the gang's {@code within} allows, in the order of their first nodes. */
  public static Collection<List<Node>> domains(Gang gang, List<Node> nodes) {
    String within = gang.within();
    if (within == null) {
      return List.of(nodes);
    }
    Map<String, List<Node>> domains = new LinkedHashMap<>();
    for (Node node : nodes) {
      String value = node.labels().get(within);
      if (value != null) {
        domains.computeIfAbsent(value, v -> new ArrayList<>()).add(node);
      }
    }
    return domains.values();
  }

  /** Null if the domain plainly has too little. */
  private @Nullable GangLayout layoutOn(List<Node> domain, Function<Node, Room> roomOf) {
    spend((long) WORK_PER_ROOM * domain.size());
    List<MutableRoom> rooms = domain.stream().map(node -> roomOf.apply(node).copy()).toList();
    if (needs.size() > 1 && !enoughInAll(rooms)) {
      return null;
    }
    spend((long) needs.size() * domain.size());
    GangLayout layout = new GangLayout(needs, domain, rooms);
    return layout.hasPlacesForEach() ? layout : null;
  }

  private boolean enoughInAll(List<MutableRoom> rooms) {
    MutableResources all = new MutableResources();
    for (Room room : rooms) {
      all.add(room.amounts().copy().raiseTo(Resources.NONE), 1);
    }
    return all.covers(total);
  }

  private boolean search(GangLayout layout, boolean spread) {
    int allowed = Math.max(FEWEST_BACKTRACKS, Math.min(BACKTRACKS_PER_TRY, backtracks));
    boolean found = layout.search(spread, layout.plainSteps() + allowed);
    int beyond = Math.max(0, layout.steps() - layout.plainSteps());
    backtracks = Math.max(0, backtracks - beyond);
    if (inPass) {
      effort.backtracked(beyond);
    }
    spend(layout.steps());
    return found;
  }

  private void spend(long units) {
    if (inPass) {
      effort.spendOnLayout(units);
    } else {
      effort.spend(units);
    }
  }
}
