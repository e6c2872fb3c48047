package dev.berth.schemas.files;

import static dev.berth.schemas.files.Form.BOOLEAN;
import static dev.berth.schemas.files.Form.DURATION;
import static dev.berth.schemas.files.Form.DURATION_OR_NEVER;
import static dev.berth.schemas.files.Form.INTEGER;
import static dev.berth.schemas.files.Form.TEXT;
import static dev.berth.schemas.files.Form.TEXTS;
import static dev.berth.schemas.files.Form.code;

import dev.berth.avro.PlacementPolicy;
import dev.berth.avro.PoolSpec;
import dev.berth.avro.QueueOrder;
import dev.berth.avro.QueueRoute;
import dev.berth.avro.QueueSpec;
import dev.berth.avro.Quota;
import dev.berth.schemas.spec.Text;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Every key of a pool file. {@link PoolCheck} judges their values. */
final class PoolKeys {
  private static final Pattern PERCENTAGE = Pattern.compile("(\\d{1,20}(?:\\.\\d{1,40})?) ?%");
  private static final Form<Quota> QUOTA = new Form<>(PoolKeys::quota, PoolKeys::printQuota);
  private static final Form<Double> DECIMAL =
      Form.of(value -> value.number().doubleValue(), PoolKeys::printDecimal);

  private static final KeyTable<QueueRoute> ROUTE =
      new KeyTable<>(QueueRoute.newBuilder().setQueue("")::build)
          .key("user", TEXT, QueueRoute::getUser, QueueRoute::setUser)
          .key("group", TEXT, QueueRoute::getGroup, QueueRoute::setGroup)
          .key("label", Form.mapOf(TEXT), QueueRoute::getLabel, QueueRoute::setLabel)
          .key("queue", TEXT, QueueRoute::getQueue, QueueRoute::setQueue);

  private static final Form<List<QueueRoute>> ROUTES =
      Form.of(
          list -> list.items().stream().map(PoolKeys::route).toList(),
          routes -> routes.stream().map(route -> ROUTE.print(route, false)).toList());

  /** Less {@code kind}, {@code name} and {@code queues}, which {@link PoolFile} has. */
  static final KeyTable<PoolSpec> POOL =
      new KeyTable<>(PoolSpec.newBuilder()::build)
          .key("nodeTimeout", DURATION, PoolSpec::getNodeTimeoutMs, PoolSpec::setNodeTimeoutMs)
          .key(
              "unsatisfiableGrace",
              DURATION,
              PoolSpec::getUnsatisfiableGraceMs,
              PoolSpec::setUnsatisfiableGraceMs)
          .key(
              "preemptAfter",
              DURATION_OR_NEVER,
              PoolSpec::getPreemptAfterMs,
              PoolSpec::setPreemptAfterMs)
          .key("reserveAfter", DURATION, PoolSpec::getReserveAfterMs, PoolSpec::setReserveAfterMs)
          .key(
              "placement",
              code(PlacementPolicy.class),
              PoolSpec::getPlacement,
              PoolSpec::setPlacement)
          .key("halfLife", DURATION_OR_NEVER, PoolSpec::getHalfLifeMs, PoolSpec::setHalfLifeMs)
          .key("groups", Form.mapOf(TEXTS), PoolSpec::getGroups, PoolSpec::setGroups)
          .key("routes", ROUTES, PoolSpec::getRoutes, PoolSpec::setRoutes);

  /** Less {@code name} and {@code queues}, of which {@link PoolFile} makes the paths. */
  static final KeyTable<QueueSpec> QUEUE =
      new KeyTable<>(QueueSpec.newBuilder().setPath("")::build)
          .key("guarantee", QUOTA, QueueSpec::getGuarantee, QueueSpec::setGuarantee)
          .key("max", QUOTA, QueueSpec::getMax, QueueSpec::setMax)
          .key("weight", DECIMAL, QueueSpec::getWeight, QueueSpec::setWeight)
          .key("order", code(QueueOrder.class), QueueSpec::getOrder, QueueSpec::setOrder)
          .key("ageLimit", DURATION, QueueSpec::getAgeLimitMs, QueueSpec::setAgeLimitMs)
          .key(
              "minUserPercent", INTEGER, QueueSpec::getMinUserPercent, QueueSpec::setMinUserPercent)
          .key("userMax", QUOTA, QueueSpec::getUserMax, QueueSpec::setUserMax)
          .key("groupMax", Form.mapOf(QUOTA), QueueSpec::getGroupMax, QueueSpec::setGroupMax)
          .key(
              "preemptForUsers",
              BOOLEAN,
              QueueSpec::getPreemptForUsers,
              QueueSpec::setPreemptForUsers)
          .key(
              "constraints",
              TaskKeys.CONSTRAINTS,
              QueueSpec::getConstraints,
              QueueSpec::setConstraints)
          .key("dedicated", BOOLEAN, QueueSpec::getDedicated, QueueSpec::setDedicated)
          .key(
              "defaultTimeLimit",
              DURATION_OR_NEVER,
              QueueSpec::getDefaultTimeLimitMs,
              QueueSpec::setDefaultTimeLimitMs)
          .key(
              "maxTimeLimit",
              DURATION_OR_NEVER,
              QueueSpec::getMaxTimeLimitMs,
              QueueSpec::setMaxTimeLimitMs)
          .key("minRunTime", DURATION, QueueSpec::getMinRunTimeMs, QueueSpec::setMinRunTimeMs)
          .key("preemptible", BOOLEAN, QueueSpec::getPreemptible, QueueSpec::setPreemptible)
          .key(
              "maxRunningJobs", INTEGER, QueueSpec::getMaxRunningJobs, QueueSpec::setMaxRunningJobs)
          .key("maxJobs", INTEGER, QueueSpec::getMaxJobs, QueueSpec::setMaxJobs)
          .key("closed", BOOLEAN, QueueSpec::getClosed, QueueSpec::setClosed)
          .key("users", TEXTS, QueueSpec::getUsers, QueueSpec::setUsers);

  private PoolKeys() {}

  private static QueueRoute route(Value keys) {
    QueueRoute route = ROUTE.read(keys);
    keys.require("queue");
    return route;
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

  private static @Nullable Object printQuota(Quota quota, boolean withDefaults) {
    if (quota.getPercent() != null) {
      return BigDecimal.valueOf(quota.getPercent()).stripTrailingZeros().toPlainString() + "%";
    }
    return quota.getAmounts().isEmpty()
        ? null
        : Amounts.form(Map.of()).print(quota.getAmounts(), withDefaults);
  }

  private static Number printDecimal(double number) {
    if (number == Math.rint(number)) {
      return (long) number;
    }
    return number;
  }
}
