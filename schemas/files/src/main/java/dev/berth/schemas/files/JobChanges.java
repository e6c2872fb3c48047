package dev.berth.schemas.files;

import dev.berth.avro.FieldChange;
import dev.berth.avro.JobSpec;
import dev.berth.avro.RoleSpec;
import dev.berth.schemas.spec.Text;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Compares two jobs key by key, in the notation of a job file. */
public final class JobChanges {
  private static final int VALUE_CHARS = 200;

  /** Mappings whose keys are the user's own words, so that one named input is no input. */
  private static final Set<String> FREE_KEYS =
      Set.of("labels", "after", "resources", "maxPer", "files", "secrets", "ports");

  private static final Set<String> FILE_CONTENT = Set.of("text", "base64", "url");

  private JobChanges() {}

  /** The keys whose values differ. A side that lacks the key is empty. */
  public static List<FieldChange> between(JobSpec before, JobSpec after) {
    List<FieldChange> changes = new ArrayList<>();
    compare("", "", keys(before), keys(after), changes);
    return changes;
  }

  /** The list of roles becomes their names, in order, and a mapping for each. */
  private static Map<String, Object> keys(JobSpec job) {
    Map<String, Object> keys = JobKeys.JOB.print(job, true);
    if (job.getGang() != null && !(keys.get("gang") instanceof Map)) {
      keys.put("gang", Map.of("min", "all"));
    }
    if (!job.getRoles().isEmpty()) {
      keys.put("roles", job.getRoles().stream().map(RoleSpec::getName).toList());
      job.getRoles()
          .forEach(role -> keys.put("roles." + role.getName(), JobKeys.ROLE.print(role, true)));
    }
    return keys;
  }

  private static void compare(
      String prefix, String parent, Map<?, ?> before, Map<?, ?> after, List<FieldChange> changes) {
    Set<Object> keys = new LinkedHashSet<>(before.keySet());
    keys.addAll(after.keySet());
    for (Object key : keys) {
      Object was = before.get(key);
      Object now = after.get(key);
      boolean secret =
          parent.equals("env")
              || (key.equals("input") && !FREE_KEYS.contains(parent))
              || (prefix.contains("files.") && FILE_CONTENT.contains(key));
      boolean anyList = was instanceof List || now instanceof List;
      if (!secret && !anyList && (was instanceof Map || now instanceof Map)) {
        compare(prefix + key + ".", key.toString(), mapping(was), mapping(now), changes);
      } else if (was == null || !was.equals(now)) {
        changes.add(new FieldChange(prefix + key, text(was, secret), text(now, secret)));
      }
    }
  }

  private static Map<?, ?> mapping(@Nullable Object value) {
    return value instanceof Map<?, ?> map ? map : Map.of();
  }

  private static String text(@Nullable Object value, boolean hidden) {
    return value == null ? "" : hidden ? "(hidden)" : Text.clip(value.toString(), VALUE_CHARS);
  }
}
