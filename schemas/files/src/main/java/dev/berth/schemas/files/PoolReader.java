package dev.berth.schemas.files;

import dev.berth.avro.PlacementPolicy;
import dev.berth.avro.PoolSpec;
import dev.berth.avro.QueueOrder;
import dev.berth.avro.QueueSpec;
import dev.berth.avro.Quota;
import dev.berth.schemas.spec.Names;
import dev.berth.schemas.spec.PoolCheck;
import dev.berth.schemas.spec.Refusal;
import dev.berth.schemas.spec.Text;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Turns a pool file into a record. {@link PoolCheck} judges the values, and this gives the line.
 */
final class PoolReader {
  private static final List<String> KEYS =
      List.of(
          "kind",
          "name",
          "nodeTimeout",
          "unsatisfiableGrace",
          "preemptAfter",
          "reserveAfter",
          "placement",
          "queues");
  private static final List<String> QUEUE_KEYS =
      List.of(
          "name",
          "guarantee",
          "max",
          "weight",
          "order",
          "ageLimit",
          "minUserPercent",
          "userMax",
          "minRunTime",
          "preemptible",
          "maxRunningJobs",
          "maxJobs",
          "closed",
          "users",
          "queues");
  private static final Pattern PERCENTAGE = Pattern.compile("(\\d{1,20}(?:\\.\\d{1,40})?) ?%");

  private final List<QueueSpec> queues = new ArrayList<>();
  private final Map<String, Value> written = new HashMap<>();

  private PoolReader() {}

  static PoolFile read(Value keys) {
    return new PoolReader().pool(keys);
  }

  private PoolFile pool(Value keys) {
    Value kind = keys.get("kind");
    if (kind != null && !kind.text().equalsIgnoreCase("pool")) {
      throw kind.refusal("expected a pool, found " + Text.quote(kind.text()));
    }
    keys.allowOnly(KEYS);
    PoolSpec pool = PoolSpec.newBuilder().setQueues(queues).build();
    keys.ifPresent("nodeTimeout", value -> pool.setNodeTimeoutMs(value.durationMs()));
    keys.ifPresent("unsatisfiableGrace", value -> pool.setUnsatisfiableGraceMs(value.durationMs()));
    keys.ifPresent("preemptAfter", value -> pool.setPreemptAfterMs(value.durationOrNeverMs()));
    keys.ifPresent("reserveAfter", value -> pool.setReserveAfterMs(value.durationMs()));
    keys.ifPresent("placement", value -> pool.setPlacement(value.code(PlacementPolicy.class)));
    keys.ifPresent("queues", list -> list.items().forEach(item -> queue("", item)));
    Value nameKey = keys.get("name");
    String name = nameKey == null ? null : nameKey.text();
    try {
      if (name != null) {
        Names.check("name", name);
      }
      PoolCheck.check(pool);
    } catch (Refusal refusal) {
      throw origin(keys, refusal.keys()).locate(refusal);
    }
    return new PoolFile(name, pool);
  }

  private void queue(String prefix, Value keys) {
    Value name = keys.allowOnly(QUEUE_KEYS).require("name");
    if (name.text().contains(".")) {
      throw name.refusal(
          Text.quote(name.text()) + " has a dot; put a child in its parent's list of queues");
    }
    String path = prefix + name.parse(PoolReader::word);
    QueueSpec queue = QueueSpec.newBuilder().setPath(path).build();
    keys.ifPresent("guarantee", value -> queue.setGuarantee(quota(value)));
    keys.ifPresent("max", value -> queue.setMax(quota(value)));
    keys.ifPresent("weight", value -> queue.setWeight(value.number().doubleValue()));
    keys.ifPresent("order", value -> queue.setOrder(value.code(QueueOrder.class)));
    keys.ifPresent("ageLimit", value -> queue.setAgeLimitMs(value.durationMs()));
    keys.ifPresent("minUserPercent", value -> queue.setMinUserPercent(value.integer()));
    keys.ifPresent("userMax", value -> queue.setUserMax(quota(value)));
    keys.ifPresent("minRunTime", value -> queue.setMinRunTimeMs(value.durationMs()));
    keys.ifPresent("preemptible", value -> queue.setPreemptible(value.bool()));
    keys.ifPresent("maxRunningJobs", value -> queue.setMaxRunningJobs(value.integer()));
    keys.ifPresent("maxJobs", value -> queue.setMaxJobs(value.integer()));
    keys.ifPresent("closed", value -> queue.setClosed(value.bool()));
    keys.ifPresent("users", value -> queue.setUsers(value.texts()));
    queues.add(queue);
    Value twin = written.put(path, keys);
    if (twin != null) {
      throw keys.locate(
          Refusal.invalid("two queues have this name; the other is on line " + twin.line())
              .under("queues", path));
    }
    keys.ifPresent("queues", list -> list.items().forEach(item -> queue(path + ".", item)));
  }

  private static String word(String name) {
    Names.checkWord("queue", name);
    return name;
  }

  private static Quota quota(Value value) {
    if (value.isMapping()) {
      return Quota.newBuilder().setAmounts(Amounts.from(value)).build();
    }
    Matcher percentage = PERCENTAGE.matcher(value.text().strip());
    if (!percentage.matches()) {
      throw value.refusal(
          "expected a percentage like 80% or amounts like {cpu: 40}, found "
              + Text.quote(value.text()));
    }
    return Quota.newBuilder().setPercent(Double.valueOf(percentage.group(1))).build();
  }

  private Value origin(Value pool, List<String> path) {
    Value queue = path.size() > 1 && path.get(0).equals("queues") ? written.get(path.get(1)) : null;
    return queue == null ? pool.nearest(path) : queue.nearest(path.subList(2, path.size()));
  }
}
