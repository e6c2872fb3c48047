package dev.berth.importers;

import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Who may submit to a queue. Both schedulers write this as {@code user,user group,group} or {@code
 * *}, where either list may be a star, and in both a queue admits whomever an ancestor admits. So
 * only leaves get {@code users}.
 *
 * @param users null for anyone
 */
record SubmitAcl(@Nullable List<String> users) {
  static final SubmitAcl ANYONE = new SubmitAcl(null);
  static final SubmitAcl NOBODY = new SubmitAcl(List.of());

  /** These and the users of one more list. Groups are not known here, so they admit nobody. */
  SubmitAcl with(String acl, String setting, int line, Warnings warnings) {
    if (users == null) {
      return this;
    }
    String[] parts = acl.replaceAll(",\\s+", ",").stripTrailing().split(" ", 2);
    if (Arrays.stream(parts).anyMatch(part -> part.strip().equals("*"))) {
      return ANYONE;
    }
    if (parts.length > 1) {
      warnings.add(
          line,
          "%s: groups have no counterpart; add the members of %s to users"
              .formatted(setting, parts[1].strip()));
    }
    Stream<String> named = Arrays.stream(parts[0].split(",")).map(String::strip);
    return new SubmitAcl(
        Stream.concat(users.stream(), named).filter(user -> !user.isEmpty()).distinct().toList());
  }
}
