package dev.berth.importers;

import dev.berth.avro.QueueRoute;
import dev.berth.importers.PlacementRule.Kind;
import dev.berth.importers.PlacementRule.Part;
import dev.berth.schemas.files.Value;
import dev.berth.schemas.spec.Text;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A YuniKorn partition's placement rules as routes. */
final class YuniKornRoutes {
  private static final List<String> KEYS = List.of("name", "create", "parent", "filter", "value");

  /** A lone name in a filter that has one of these is a regular expression. */
  private static final Pattern SPECIAL = Pattern.compile("[\\^$*+?()\\[{}|]");

  private final Warnings warnings;
  private final RouteTable table;

  /** Every path begins at the root, and its case does not matter. */
  private record FullNames() implements RouteTable.Lookup {
    @Override
    public boolean sameName(String inRule, String inTree) {
      return inRule.equalsIgnoreCase(inTree);
    }

    @Override
    public boolean canBeginPath(String name) {
      return name.equals("root");
    }

    @Override
    public boolean checksAccess() {
      return true;
    }
  }

  YuniKornRoutes(List<Leaf> leaves, Groups groups, Warnings warnings) {
    this.warnings = warnings;
    this.table = new RouteTable(leaves, new FullNames(), groups, warnings);
  }

  List<QueueRoute> convert(Value rules) {

    int number = 0;
    for (Value keys : rules.items()) {
      String title = "placement rule " + ++number;
      if (name(keys).equals("provided")) {

        provided(title, keys);
      } else {
        add(title, keys);
      }
    }
    if (number > 0) {
      // YuniKorn tries this queue last.
      PlacementRule last =
          new PlacementRule(
              "root.default",
              rules.line(),
              List.of(Audience.ALL),
              List.of(Part.named("root"), Part.named("default")),
              false);
      if (!table.routesEveryJob() && table.reachesALeaf(last)) {
        table.add(last);
      }
      table.admitOnlyTheRouted(rules.key(), rules.line());
    }
    return table.routes();
  }

  /** Berth does what a plain {@code provided} does in first place. */
  private void provided(String title, Value keys) {
    warnings.otherKeys(title, keys, List.of("name", "create", "filter"));
    if (creates(keys)) {
      warnings.add(
          keys.line(),
          title + ": queues are not created on demand, so a job must name one of this file");
    }
    table.letChoose(audiences(title, keys.get("filter")), keys.line());
  }

  private void add(String title, Value keys) {
    PlacementRule rule = rule(title, keys);
    if (rule == null) {
      return;
    }
    if (rule.creates() && !rule.isFixed() && table.reachesALeaf(rule)) {
      warnings.add(
          keys.line(),
          title + ": queues are not created on demand, so only those of this file got routes");
    }
    for (Part part : rule.path()) {
      if (part.kind() == Kind.LABEL) {
        warnings.add(
            keys.line(),
            "%s: the tag %s became a job's label, which any user may set; only a queue's users keep others out"
                .formatted(title, part.text()));
      }
    }
    // A tag may hold any queue's full path, but a namespace's name has no dots.
    if (name(keys).equals("tag") && !keys.require("value").text().equalsIgnoreCase("namespace")) {
      table.letChoose(audiences(title, keys.get("filter")), keys.line());
    }
    table.add(rule);
  }

  /** A rule joined with its parents, or null, after a warning, if routes cannot do what it does. */
  private @Nullable PlacementRule rule(String title, Value keys) {
    warnings.otherKeys(title, keys, KEYS);
    List<Part> own = parts(title, keys);
    List<Audience> audiences = audiences(title, keys.get("filter"));
    if (own.isEmpty() || audiences.isEmpty()) {
      return null;
    }
    boolean qualified =
        own.get(0).kind() == Kind.NAME && own.get(0).text().equalsIgnoreCase("root");
    PlacementRule above =
        new PlacementRule(
            title,
            keys.line(),
            List.of(Audience.ALL),
            qualified ? List.of() : List.of(Part.named("root")),
            false);
    Value parent = keys.get("parent");
    if (parent != null) {
      if (qualified || parent.items().size() != 1) {
        throw parent.refusal("expected one rule, and none for a queue whose path begins with root");
      }
      above = rule(title, parent.items().get(0));
      if (above == null) {
        return null;
      }
    }
    return new PlacementRule(
        title,
        keys.line(),
        table.intersect(above, above.audiences(), audiences),
        Stream.concat(above.path().stream(), own.stream()).toList(),
        creates(keys));
  }

  private List<Part> parts(String title, Value keys) {
    return switch (name(keys)) {
      case "user" -> List.of(Part.USER);
      case "tag" -> List.of(new Part(Kind.LABEL, keys.require("value").text()));
      case "fixed" ->
          Arrays.stream(keys.require("value").text().split("\\.", -1)).map(Part::named).toList();
      default -> {
        warnings.noCounterpart(keys.line(), title + ", which uses " + Text.quote(name(keys)) + ",");
        yield List.of();
      }
    };
  }

  /** A filter passes its users and the members of its groups. */
  private List<Audience> audiences(String title, @Nullable Value filter) {
    if (filter == null) {
      return List.of(Audience.ALL);
    }
    Value type = filter.allowOnly(List.of("type", "users", "groups")).get("type");
    if (type != null && !type.text().isEmpty() && !type.text().equalsIgnoreCase("allow")) {
      warnings.add(
          filter.line(),
          title + ": a route cannot leave users out, so the rule with this filter was left out");
      return List.of();
    }
    List<Audience> audiences = new ArrayList<>();
    boolean filters = false;
    for (String key : List.of("users", "groups")) {
      Value list = filter.get(key);
      List<String> names = list == null ? List.of() : list.texts();
      filters |= !names.isEmpty();
      if (names.size() == 1 && SPECIAL.matcher(names.get(0)).find()) {
        warnings.add(
            filter.line(),
            "%s: the pattern %s was left out; give the %s that it matches routes of their own"
                .formatted(title, Text.quote(names.get(0)), key));
      } else {
        names.forEach(
            name ->
                audiences.add(
                    key.equals("users") ? Audience.ofUser(name) : Audience.ofGroup(name)));
      }
    }
    return filters ? audiences : List.of(Audience.ALL);
  }

  private static String name(Value keys) {
    return keys.require("name").text().toLowerCase(Locale.ROOT);
  }

  private static boolean creates(Value keys) {
    Value create = keys.get("create");
    return create != null && create.bool();
  }
}
