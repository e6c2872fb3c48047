package dev.berth.importers;

import dev.berth.avro.QueueSpec;
import dev.berth.avro.Quota;
import dev.berth.schemas.files.Value;
import dev.berth.schemas.spec.Limits;
import dev.berth.schemas.spec.Quantities;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The resources and limits of a YuniKorn queue. */
record YuniKornLimits(Groups groups, Warnings warnings) {
  private static final Map<String, String> RESOURCES =
      Map.of("vcore", "cpu", "nvidia.com/gpu", "gpu");

  void fill(QueueSpec queue, Value keys) {
    String owner = "queue " + queue.getPath();
    Value resources = keys.get("resources");
    if (resources != null) {
      warnings.otherKeys(owner + ": resources", resources, List.of("guaranteed", "max"));
      queue.setGuarantee(quota(owner, resources.get("guaranteed")));
      queue.setMax(quota(owner, resources.get("max")));
    }
    Value applications = keys.get("maxapplications");
    if (applications != null && applications.integer() != 0) {
      queue.setMaxRunningJobs(applications.integer());
    }
    keys.ifPresent("limits", list -> cap(queue, owner, list));
  }

  /** Berth has no root queue, so its children take its limits. */
  void capTopQueues(Value list, List<QueueSpec> queues) {
    List<QueueSpec> top = queues.stream().filter(queue -> !queue.getPath().contains(".")).toList();
    top.forEach(queue -> cap(queue, "queue root", list));
    if (top.size() > 1
        && list.items().stream().anyMatch(limit -> limit.get("maxresources") != null)) {
      warnings.add(
          list.line(), "queue root: limits now hold in each top queue, and not over all of them");
    }
  }

  /** Only limits on resources have a counterpart. A named user is bound as a group of one. */
  private void cap(QueueSpec queue, String owner, Value list) {
    boolean hasWildcard =
        list.items().stream()
            .anyMatch(
                limit -> names(limit, "users").contains("*") && limit.get("maxresources") != null);
    for (Value limit : list.items()) {
      warnings.otherKeys(
          owner + ": limits", limit, List.of("limit", "users", "groups", "maxresources"));
      Quota quota = quota(owner, limit.get("maxresources"));
      if (quota == null) {
        continue;
      }
      for (String user : names(limit, "users")) {
        if (user.equals("*")) {
          queue.setUserMax(lower(queue.getUserMax(), quota));
        } else if (groups.acceptUser(user, limit.line())) {
          capGroup(queue, groups.only(user), quota, limit.line());
          if (hasWildcard) {
            warnings.add(
                limit.line(), owner + ": limits: the limit for every user now also binds " + user);
          }
        }
      }
      for (String group : names(limit, "groups")) {
        if (group.equals("*")) {
          warnings.noCounterpart(limit.line(), owner + ": limits: one for all other groups");
        } else {
          capGroup(queue, group, quota, limit.line());
        }
      }
    }
  }

  private void capGroup(QueueSpec queue, String group, Quota quota, int line) {
    if (!groups.acceptGroup(group, line)) {
      return;
    }
    Map<String, Quota> maximums = new LinkedHashMap<>(queue.getGroupMax());
    maximums.merge(group, quota, YuniKornLimits::lower);
    if (maximums.size() > Limits.GROUP_MAXIMUMS) {
      warnings.add(
          line,
          "queue %s: the limit is 100 groups in groupMax, so %s was left out"
              .formatted(queue.getPath(), group));
    } else {
      queue.setGroupMax(maximums);
    }
  }

  private static Quota lower(@Nullable Quota one, Quota other) {
    Map<String, Long> amounts = new LinkedHashMap<>(other.getAmounts());
    if (one != null) {
      one.getAmounts().forEach((name, amount) -> amounts.merge(name, amount, Math::min));
    }
    return Quota.newBuilder().setAmounts(amounts).build();
  }

  private static List<String> names(Value limit, String key) {
    Value list = limit.get(key);
    return list == null ? List.of() : list.texts();
  }

  /** YuniKorn ignores a list in which every amount is 0. */
  private @Nullable Quota quota(String owner, @Nullable Value mapping) {
    if (mapping == null) {
      return null;
    }
    Map<String, Long> amounts = new LinkedHashMap<>();
    for (Value amount : mapping.members().values()) {
      String resource = RESOURCES.getOrDefault(amount.key(), amount.key());
      if (resource.equals("pods")) {
        warnings.noCounterpart(amount.line(), owner + ": the resource pods");
      } else {
        amounts.put(resource, amount.parse(text -> Quantities.parse(resource, text)));
      }
    }
    return amounts.values().stream().allMatch(amount -> amount == 0)
        ? null
        : Quota.newBuilder().setAmounts(amounts).build();
  }
}
