package dev.berth.engine.search;

import dev.berth.engine.model.Effort;
import dev.berth.engine.model.Job;
import dev.berth.engine.model.Node;
import dev.berth.engine.model.Spot;
import dev.berth.engine.model.Variant;
import dev.berth.engine.resources.Room;
import dev.berth.engine.resources.Tally;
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

  private final Job job;
  private final Effort effort;
  private final boolean inPass;
  private final Map<Variant, Integer> needs;
  private final Tally total;
  private int backtracks;

  private GangFit(Job job, Effort effort, boolean inPass) {
    this.job = job;
    this.effort = effort;
    this.inPass = inPass;
    this.needs = job.gang.needs();
    this.total = job.gang.total();
    this.backtracks =
        inPass ? Math.min(BACKTRACKS_PER_GANG, effort.backtracksLeft()) : BACKTRACKS_PER_GANG;
  }

  /** Shares the pass's ration with other gangs. */
  public static GangFit inPass(Job job, Effort effort) {
    return new GangFit(job, effort, true);
  }

  /** For a verdict on the gang, which must not depend on who else waits. */
  static GangFit alone(Job job, Effort effort) {
    return new GangFit(job, effort, false);
  }

  /**
   * A spot for each member, or null. With {@code spread}, members share nodes only if they must.
   */
  public @Nullable List<Spot> fit(List<Node> nodes, Function<Node, Room> roomOf, boolean spread) {
    spend(nodes.size());
    Stream<Layout> layouts =
        domains(job, nodes).stream()
            .map(domain -> layoutOn(domain, roomOf))
            .filter(Objects::nonNull);
    int all = job.instances.ids.size();
    if (job.gang.within() != null && all > job.gang.min()) {
      // The members beyond the minimum must follow into the same place.
      layouts =
          layouts.sorted(Comparator.comparingLong(layout -> -Math.min(all, layout.fewestPlaces())));
    }
    for (Iterator<Layout> each = layouts.iterator(); each.hasNext(); ) {
      Layout layout = each.next();
      if (search(layout, spread) || search(layout, !spread)) {
        return layout.spots();
      }
    }
    return null;
  }

  /** The sets of nodes that the gang's {@code within} allows, in the order of their first nodes. */
  public static Collection<List<Node>> domains(Job job, List<Node> nodes) {
    String within = job.gang.within();
    if (within == null) {
      return List.of(nodes);
    }
    Map<String, List<Node>> domains = new LinkedHashMap<>();
    for (Node node : nodes) {
      String value = node.labels.get(within);
      if (value != null) {
        domains.computeIfAbsent(value, v -> new ArrayList<>()).add(node);
      }
    }
    return domains.values();
  }

  /** Null if the domain plainly has too little. */
  private @Nullable Layout layoutOn(List<Node> domain, Function<Node, Room> roomOf) {
    spend((long) WORK_PER_ROOM * domain.size());
    List<Room> rooms = domain.stream().map(node -> roomOf.apply(node).copy()).toList();
    if (needs.size() > 1 && !enoughInAll(rooms)) {
      return null;
    }
    spend((long) needs.size() * domain.size());
    Layout layout = new Layout(needs, domain, rooms);
    return layout.hasPlacesForEach() ? layout : null;
  }

  private boolean enoughInAll(List<Room> rooms) {
    Tally all = new Tally();
    for (Room room : rooms) {
      Tally usable = room.amounts().copy();
      usable.raiseTo(new Tally());
      all.add(usable, 1);
    }
    return all.covers(total);
  }

  private boolean search(Layout layout, boolean spread) {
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
