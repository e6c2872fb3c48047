package dev.berth.importers;

import dev.berth.avro.QueueRoute;
import dev.berth.importers.PlacementRule.Kind;
import dev.berth.importers.PlacementRule.Part;
import dev.berth.importers.YarnMapping.Fallback;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** YARN's queue mappings as routes. */
final class YarnRoutes {
  private static final String DEFAULT = "root.default";

  private final YarnSettings settings;
  private final Warnings warnings;
  private final RouteTable table;
  private String defaultQueue = DEFAULT;

  /** Whether a rule so far has the last word on every job, so that no later one counts. */
  private boolean settled;

  /** A path may begin with any queue whose name is the only one of its kind. */
  private record ShortNames(Map<String, Long> queuesByName) implements RouteTable.Lookup {
    static ShortNames of(List<Leaf> leaves) {
      return new ShortNames(
          leaves.stream()
              .flatMap(
                  leaf ->
                      IntStream.rangeClosed(1, leaf.names().size())
                          .mapToObj(depth -> leaf.names().subList(0, depth)))
              .distinct()
              .collect(
                  Collectors.groupingBy(path -> path.get(path.size() - 1), Collectors.counting())));
    }

    @Override
    public boolean sameName(String inRule, String inTree) {
      return inRule.equals(inTree);
    }

    @Override
    public boolean canBeginPath(String name) {
      return name.equals("root") || queuesByName.getOrDefault(name, 0L) == 1;
    }

    @Override
    public boolean checksAccess() {
      return false;
    }
  }

  YarnRoutes(YarnSettings settings, List<Leaf> leaves, Groups groups, Warnings warnings) {
    this.settings = settings;
    this.warnings = warnings;
    this.table = new RouteTable(leaves, ShortNames.of(leaves), groups, warnings);
  }

  List<QueueRoute> convert() {
    HadoopProperty format = settings.general("mapping-rule-format");
    boolean json = format != null && format.is("json");
    if (format != null && !json && !format.is("legacy")) {
      throw format.expected("legacy or json");
    }
    HadoopProperty unused = settings.general(json ? "queue-mappings" : "mapping-rule-json");
    if (unused != null) {
      warnings.add(
          unused.line(),
          unused.name() + " was left out, since YARN ignores it under this mapping-rule-format");
    }
    HadoopProperty override = settings.general("queue-mappings-override.enable");
    HadoopProperty rules = settings.general(json ? "mapping-rule-json" : "queue-mappings");
    if (rules == null) {
      return List.of();
    }
    List<YarnMapping> mappings = json ? YarnMapping.fromJson(rules) : YarnMapping.fromList(rules);
    mappings.forEach(mapping -> add(mapping, rules.line()));
    if (override != null && override.bool()) {
      if (!json && mappings.stream().anyMatch(mapping -> Audience.ALL.equals(mapping.audience()))) {
        fallBack("the default queue", rules.line(), Audience.ALL);
      }
      overrule(override);
    }
    return table.routes();
  }

  private void overrule(HadoopProperty override) {
    if (!settled) {
      // A job that no rule takes keeps its queue.
      table.letChoose(List.of(Audience.ALL), override.line());
    }
    table.admitOnlyTheRouted(override.name(), override.line());
  }

  private void add(YarnMapping mapping, int line) {
    Audience audience = mapping.audience();
    if (settled) {
      warnings.add(line, mapping.title() + ": an earlier rule takes every job, so it was left out");
    } else if (audience == null || mapping.target().contains("%application")) {
      warnings.add(
          line,
          mapping.title()
              + ": a route cannot match a job's name, so it was left out; give such jobs a label and route by that");
    } else {
      switch (mapping.action()) {
        case PLACE -> place(mapping, line, audience);
        case REJECT -> reject(mapping, line, audience);
        case SET_DEFAULT -> setDefault(mapping, line, audience);
      }
    }
  }

  private void place(YarnMapping mapping, int line, Audience audience) {
    if (mapping.target().equals("%specified")) {
      // It gives no queue to a job that names none, so only its fallback is left.
      table.letChoose(List.of(audience), line);
    } else {
      List<Part> path = path(mapping.target());
      PlacementRule rule =
          new PlacementRule(mapping.title(), line, List.of(audience), path, mapping.creates());
      table.add(rule);
      settled = table.routesEveryJob();
      if (path.stream().anyMatch(part -> part.kind() == Kind.GROUP)) {
        warnings.add(
            line,
            mapping.title()
                + ": no group is primary or secondary, so a user in several takes the first route that matches");
      }
      if (settled || (rule.isFixed() && table.reachesALeaf(rule))) {
        return;
      }
    }
    if (mapping.fallback() == Fallback.DEFAULT) {
      fallBack(mapping.title(), line, audience);
    } else if (mapping.fallback() == Fallback.REJECT) {
      reject(mapping, line, audience);
    }
  }

  private void fallBack(String title, int line, Audience audience) {
    if (!settled) {
      table.add(new PlacementRule(title, line, List.of(audience), path(defaultQueue), false));
      settled = audience.equals(Audience.ALL);
    }
  }

  private void reject(YarnMapping mapping, int line, Audience audience) {
    settled = audience.equals(Audience.ALL);
    warnings.add(
        line,
        mapping.title()
            + ": a route cannot reject, so these jobs take a later route or the queue default; keep their users out with the queues' users");
  }

  private void setDefault(YarnMapping mapping, int line, Audience audience) {
    if (audience.equals(Audience.ALL)) {
      defaultQueue = mapping.target();
    } else {
      warnings.noCounterpart(line, mapping.title() + ": a default queue for some users only");
    }
  }

  private List<Part> path(String target) {
    return Arrays.stream(target.replace("%default", defaultQueue).split("\\.", -1))
        .map(
            name ->
                switch (name) {
                  case "%user" -> Part.USER;
                  case "%primary_group", "%secondary_group" -> Part.GROUP;
                  default -> Part.named(name);
                })
        .toList();
  }
}
