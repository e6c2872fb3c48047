package dev.berth.importers;

import dev.berth.avro.PoolSpec;
import dev.berth.avro.QueueRoute;
import dev.berth.avro.QueueSpec;
import dev.berth.schemas.spec.Names;
import dev.berth.schemas.spec.Refusal;
import dev.berth.schemas.spec.Text;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/** The groups that a pool comes to name. Neither scheduler's file says who is in them. */
final class Groups {
  private final Warnings warnings;
  private final Map<String, Integer> firstLines = new HashMap<>();
  private final Map<String, String> loneUsers = new HashMap<>();

  Groups(Warnings warnings) {
    this.warnings = warnings;
  }

  /** Whether Berth can have this group. If not, it warns. */
  boolean acceptGroup(String name, int line) {
    firstLines.putIfAbsent(name, line);
    return accept("group", name, isName(name), line);
  }

  /** In a queue's {@code users}, a name that begins with {@code @} would admit a group. */
  boolean acceptUser(String name, int line) {
    return accept("user", name, isName(name) && !name.startsWith("@"), line);
  }

  /** A group of one, by which a limit can bind a single user. */
  String only(String user) {
    String group = "user=" + user;
    loneUsers.put(group, user);
    return group;
  }

  /** Lists the groups that the finished pool uses, and asks for their members. */
  void declareIn(PoolSpec pool) {
    Set<String> used = new TreeSet<>();
    pool.getRoutes().stream().map(QueueRoute::getGroup).filter(Objects::nonNull).forEach(used::add);
    for (QueueSpec queue : pool.getQueues()) {
      used.addAll(queue.getGroupMax().keySet());
      Objects.requireNonNullElse(queue.getUsers(), List.<String>of()).stream()
          .filter(user -> user.startsWith("@"))
          .forEach(user -> used.add(user.substring(1)));
    }
    Map<String, List<String>> groups = new LinkedHashMap<>();
    Map<Integer, List<String>> emptyByLine = new TreeMap<>();
    for (String group : used) {
      String user = loneUsers.get(group);
      groups.put(group, user == null ? List.of() : List.of(user));
      if (user == null) {
        emptyByLine
            .computeIfAbsent(firstLines.getOrDefault(group, 1), line -> new ArrayList<>())
            .add(group);
      }
    }
    pool.setGroups(groups);
    emptyByLine.forEach(
        (line, names) ->
            warnings.add(
                line,
                "add the members of %s under groups; an empty group admits nobody, matches no route and limits nobody"
                    .formatted(Text.clip(String.join(", ", names), 250))));
  }

  private boolean accept(String kind, String name, boolean possible, int line) {
    if (!possible) {
      warnings.add(
          line, "no %s can be named %s, so it was left out".formatted(kind, Text.quote(name)));
    }
    return possible;
  }

  private static boolean isName(String name) {
    try {
      Names.checkUser("name", name);
      return true;
    } catch (Refusal refusal) {
      return false;
    }
  }
}
