package dev.berth.importers;

import dev.berth.avro.QueueSpec;
import dev.berth.avro.Quota;
import dev.berth.schemas.files.Value;
import dev.berth.schemas.spec.Quantities;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The resources and limits of a YuniKorn queue. */
record YuniKornLimits(Warnings warnings) {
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
    keys.ifPresent("limits", list -> queue.setUserMax(userMax(owner, list)));
  }

  /** Berth has no root queue, so its children take its limit for each user. */
  void capUsersOfRoot(Value list, List<QueueSpec> queues) {
    Quota cap = userMax("queue root", list);
    if (cap == null) {
      return;
    }
    List<QueueSpec> top = queues.stream().filter(queue -> !queue.getPath().contains(".")).toList();
    for (QueueSpec queue : top) {
      Map<String, Long> amounts = new LinkedHashMap<>(cap.getAmounts());
      if (queue.getUserMax() != null) {
        queue.getUserMax().getAmounts().forEach((name, own) -> amounts.merge(name, own, Math::min));
      }
      queue.setUserMax(Quota.newBuilder().setAmounts(amounts).build());
    }
    if (top.size() > 1) {
      warnings.add(
          list.line(), "queue root: limits now hold in each top queue, and not over all of them");
    }
  }

  /** Only a limit on the resources of every user has a counterpart. */
  private @Nullable Quota userMax(String owner, Value list) {
    Quota userMax = null;
    for (Value limit : list.items()) {
      Value users = limit.get("users");
      if (users != null && users.texts().equals(List.of("*"))) {
        warnings.otherKeys(owner + ": limits", limit, List.of("limit", "users", "maxresources"));
        Quota quota = quota(owner, limit.get("maxresources"));
        userMax = quota == null ? userMax : quota;
      } else {
        warnings.noCounterpart(limit.line(), owner + ": limits: one for named users or for groups");
      }
    }
    return userMax;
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
