package dev.berth.importers;

import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Who may submit to a queue. Both schedulers write this as {@code user,user group,group} or {@code
 * *}, where either list may be a star, and in both a queue admits whomever an ancestor admits. So
 * only leaves get {@code users}.
 *
 * @param users as in a pool file, with {@code @} before a group; null for anyone
 */
record SubmitAcl(@Nullable List<String> users) {
  static final SubmitAcl ANYONE = new SubmitAcl(null);
  static final SubmitAcl NOBODY = new SubmitAcl(List.of());

  /** These, and the users and groups of one more list. */
  SubmitAcl with(String acl, String setting, int line, Groups groups, Warnings warnings) {
    if (users == null) {
      return this;
    }
    String[] parts = acl.stripTrailing().split(" ", 2);
    if (Arrays.stream(parts).anyMatch(part -> part.strip().equals("*"))) {
      return ANYONE;
    }
    Set<String> all = new LinkedHashSet<>(users);
    names(parts[0]).filter(user -> groups.acceptUser(user, line)).forEach(all::add);
    if (parts.length > 1) {
      if (parts[0].strip().endsWith(",")) {
        warnings.add(
            line,
            setting
                + ": the names after the first space are groups; if they are users, remove the space after the comma");
      }
      names(parts[1])
          .filter(group -> groups.acceptGroup(group, line))
          .forEach(group -> all.add("@" + group));
    }
    return new SubmitAcl(List.copyOf(all));
  }

  private static Stream<String> names(String list) {
    return Arrays.stream(list.split(",")).map(String::strip).filter(name -> !name.isEmpty());
  }
}
