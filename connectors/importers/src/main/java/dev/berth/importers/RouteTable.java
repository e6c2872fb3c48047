package dev.berth.importers;

import dev.berth.avro.QueueRoute;
import dev.berth.avro.QueueSpec;
import dev.berth.importers.PlacementRule.Kind;
import dev.berth.importers.PlacementRule.Part;
import dev.berth.schemas.spec.Limits;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;

/**
 * Turns placement rules into routes. A route names one queue, so a rule such as "the queue named
 * after the user" becomes a route for each leaf that it can reach.
 */
final class RouteTable {
  private record Route(Audience audience, Leaf leaf) {}

  /** How a scheduler's rules find a queue. */
  interface Lookup {
    boolean sameName(String inRule, String inTree);

    /** Whether a path that begins with this name means the queue of that name in the tree. */
    boolean canBeginPath(String name);

    /** Whether a rule is passed over for a user whom its queue does not admit. */
    boolean checksAccess();
  }

  private final List<Leaf> leaves;
  private final Lookup lookup;
  private final Groups groups;
  private final Warnings warnings;
  private final List<Route> routes = new ArrayList<>();
  private final List<Audience> choosers = new ArrayList<>();

  /** Whether any job gets the queue that it names, as in Berth. */
  private boolean choiceComesFirst;

  RouteTable(List<Leaf> leaves, Lookup lookup, Groups groups, Warnings warnings) {
    this.leaves = leaves;
    this.lookup = lookup;
    this.groups = groups;
    this.warnings = warnings;
  }

  List<QueueRoute> routes() {
    return routes.stream()
        .map(
            route ->
                QueueRoute.newBuilder()
                    .setUser(route.audience().user())
                    .setGroup(route.audience().group())
                    .setLabel(route.audience().labels())
                    .setQueue(route.leaf().queue().getPath())
                    .build())
        .toList();
  }

  boolean routesEveryJob() {
    return isRouted(Audience.ALL);
  }

  boolean reachesALeaf(PlacementRule rule) {
    return leaves.stream().anyMatch(leaf -> !conditions(rule, leaf).isEmpty());
  }

  void add(PlacementRule rule) {
    if (routesEveryJob()) {
      warn(rule, "an earlier rule takes every job, so it was left out");
      return;
    }
    if (!reachesALeaf(rule)) {
      warn(
          rule,
          "it leads to no single leaf of this file, and queues are not created on demand, so it was left out");
      return;
    }
    for (Leaf leaf : leaves) {
      List<Audience> conditions = conditions(rule, leaf);
      if (!conditions.isEmpty()) {
        addRoutes(rule, leaf, conditions);
      }
    }
  }

  /** Notes a rule by which these users get whichever queue they name. */
  void letChoose(List<Audience> audiences, int line) {
    if (!routesEveryJob()) {
      audiences.stream()
          .filter(audience -> hasPossibleNames(audience, line))
          .forEach(choosers::add);
      choiceComesFirst |= routes.isEmpty() && audiences.contains(Audience.ALL);
    }
  }

  /**
   * For a source whose rules overrule the queue that a job names. Routes never do, so each leaf
   * comes to admit only those who are routed to it, or may choose.
   */
  void admitOnlyTheRouted(String setting, int line) {
    if (choiceComesFirst) {
      return;
    }
    List<String> narrowed = new ArrayList<>();
    for (Leaf leaf : leaves) {
      List<Audience> routed = new ArrayList<>(choosers);
      routes.stream()
          .filter(route -> route.leaf().equals(leaf))
          .map(Route::audience)
          .forEach(routed::add);
      if (routed.stream().allMatch(audience -> audience.entry() != null)
          && narrow(leaf.queue(), routed, line)) {
        narrowed.add(leaf.queue().getPath());
      }
    }
    warnings.add(
        line,
        setting
            + ": a job that names a queue is not rerouted, so a user may name any queue that admits them"
            + (narrowed.isEmpty()
                ? ""
                : "; these now admit only those whom a rule leads there: "
                    + String.join(", ", narrowed)));
  }

  /** Answers whether the queue now admits fewer. */
  private boolean narrow(QueueSpec queue, List<Audience> routed, int line) {
    List<String> before = queue.getUsers();
    Set<String> kept = new LinkedHashSet<>();
    Set<String> unsure = new LinkedHashSet<>();
    for (Audience audience : routed) {
      String entry = Objects.requireNonNull(audience.entry());
      if (before == null || before.contains(entry)) {
        kept.add(entry);
      } else if (before.stream()
          .anyMatch(admitted -> !audience.excludes(Audience.ofEntry(admitted)))) {
        unsure.add(entry);
      }
    }
    queue.setUsers(List.copyOf(kept));
    if (before == null) {
      return true;
    }
    if (!unsure.isEmpty() && !kept.containsAll(before)) {
      warnings.add(
          line,
          "queue %s: its ACL admits %s, and rules lead %s there; add to its users those who are in both"
              .formatted(queue.getPath(), String.join(", ", before), String.join(", ", unsure)));
    }
    return !kept.containsAll(before);
  }

  /**
   * What a job must meet for each part of the rule's path to lead to the leaf; none if it cannot.
   */
  private List<Audience> conditions(PlacementRule rule, Leaf leaf) {
    if (leaf.onDemand() && !rule.creates()) {
      return List.of();
    }
    // The last part names a child that would have been created.
    int count = rule.path().size() - (leaf.onDemand() ? 1 : 0);
    int start = leaf.names().size() - count;
    if (count == 0 || start < 0 || !lookup.canBeginPath(leaf.names().get(start))) {
      return List.of();
    }
    List<Audience> conditions = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      Part part = rule.path().get(i);
      String name = leaf.names().get(start + i);
      if (part.kind() == Kind.NAME ? !lookup.sameName(part.text(), name) : start + i == 0) {
        return List.of();
      }
      conditions.add(part.jobsFor(name));
    }
    return conditions;
  }

  private void addRoutes(PlacementRule rule, Leaf leaf, List<Audience> conditions) {
    List<Audience> audiences = rule.audiences();
    for (Audience condition : conditions) {
      audiences = intersect(rule, audiences, List.of(condition));
    }
    List<String> users = leaf.queue().getUsers();
    if (lookup.checksAccess() && users != null) {
      audiences = intersect(rule, audiences, users.stream().map(Audience::ofEntry).toList());
    }
    if (leaf.onDemand() && !audiences.isEmpty()) {
      warn(rule, "queues are not created on demand, so its jobs share " + leaf.queue().getPath());
    }
    for (Audience audience : audiences) {
      if (routes.size() == Limits.ROUTES) {
        warn(rule, "the limit is 1,000 routes, and those past it were left out");
        return;
      }
      if (!isRouted(audience) && hasPossibleNames(audience, rule.line())) {
        routes.add(new Route(audience, leaf));
      }
    }
  }

  /** The jobs that are in one of the first audiences and also in one of the second. */
  List<Audience> intersect(PlacementRule rule, List<Audience> first, List<Audience> second) {
    List<Audience> both = new ArrayList<>();
    for (Audience one : first) {
      if (second.stream().anyMatch(other -> other.covers(one))) {
        both.add(one);
        continue;
      }
      for (Audience other : second) {
        // One more than the limit is enough for the warning about it.
        if (one.excludes(other) || both.size() > Limits.ROUTES) {
          continue;
        }
        if (one.needsSecondGroup(other)) {
          warn(
              rule,
              "a route cannot ask for two groups, so what holds only for users in %s and a second one was left out"
                  .formatted(one.group()));
        } else {
          both.add(one.and(other));
        }
      }
    }
    return both;
  }

  private boolean isRouted(Audience audience) {
    return routes.stream().anyMatch(route -> route.audience().covers(audience));
  }

  private boolean hasPossibleNames(Audience audience, int line) {
    return (audience.user() == null || groups.acceptUser(audience.user(), line))
        && (audience.group() == null || groups.acceptGroup(audience.group(), line));
  }

  private void warn(PlacementRule rule, String text) {
    warnings.add(rule.line(), rule.title() + ": " + text);
  }
}
