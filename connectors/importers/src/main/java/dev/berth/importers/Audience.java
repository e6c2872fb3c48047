package dev.berth.importers;

import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The jobs that a route matches: those that meet all that is given here. */
record Audience(@Nullable String user, @Nullable String group, Map<String, String> labels) {
  static final Audience ALL = new Audience(null, null, Map.of());

  static Audience ofUser(String user) {
    return new Audience(user, null, Map.of());
  }

  static Audience ofGroup(String group) {
    return new Audience(null, group, Map.of());
  }

  /** For an entry of a queue's {@code users}. */
  static Audience ofEntry(String entry) {
    return entry.startsWith("@") ? ofGroup(entry.substring(1)) : ofUser(entry);
  }

  /** The narrowest entry of a queue's {@code users} that admits them all; null if none does. */
  @Nullable String entry() {
    return user != null || group == null ? user : "@" + group;
  }

  /** Whether no job can be in both. */
  boolean excludes(Audience other) {
    return differ(user, other.user)
        || labels.keySet().stream().anyMatch(key -> differ(labels.get(key), other.labels.get(key)));
  }

  /** Whether the jobs in both are those of two groups' common users, which no route can say. */
  boolean needsSecondGroup(Audience other) {
    return differ(group, other.group);
  }

  Audience and(Audience other) {
    Map<String, String> both = new TreeMap<>(labels);
    both.putAll(other.labels);
    return new Audience(
        user == null ? other.user : user, group == null ? other.group : group, both);
  }

  boolean covers(Audience other) {
    return (user == null || user.equals(other.user))
        && (group == null || group.equals(other.group))
        && other.labels.entrySet().containsAll(labels.entrySet());
  }

  private static boolean differ(@Nullable String one, @Nullable String other) {
    return one != null && other != null && !one.equals(other);
  }
}
