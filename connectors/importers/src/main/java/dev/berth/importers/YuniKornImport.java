package dev.berth.importers;

import dev.berth.avro.PlacementPolicy;
import dev.berth.avro.PoolSpec;
import dev.berth.avro.QueueOrder;
import dev.berth.avro.QueueSpec;
import dev.berth.schemas.files.PoolFile;
import dev.berth.schemas.files.Value;
import dev.berth.schemas.spec.Durations;
import dev.berth.schemas.spec.Names;
import dev.berth.schemas.spec.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Turns each partition of a YuniKorn queues.yaml into a pool. */
final class YuniKornImport {
  private static final long DEFAULT_DELAY_MS = 30_000;
  private static final List<String> PARTITION_KEYS =
      List.of("name", "queues", "nodesortpolicy", "preemption", "placementrules");
  private static final List<String> ROOT_KEYS =
      List.of("name", "parent", "queues", "properties", "submitacl", "adminacl", "limits");
  private static final List<String> QUEUE_KEYS =
      List.of(
          "name",
          "parent",
          "queues",
          "properties",
          "submitacl",
          "adminacl",
          "limits",
          "resources",
          "maxapplications");
  private static final List<String> PROPERTIES =
      List.of("application.sort.policy", "preemption.policy", "preemption.delay");

  private final Warnings warnings;
  private final YuniKornLimits limits;
  private final Groups groups;
  private final List<Leaf> leaves = new ArrayList<>();
  private final List<QueueSpec> queues = new ArrayList<>();
  private final TreeSet<Long> leafDelaysMs = new TreeSet<>();
  private boolean hasAcl;

  /** What a queue hands down. */
  private record Branch(
      String path,
      List<String> names,
      SubmitAcl access,
      QueueOrder order,
      boolean preemptible,
      long delayMs) {}

  private YuniKornImport(Warnings warnings) {
    this.warnings = warnings;
    this.groups = new Groups(warnings);
    this.limits = new YuniKornLimits(groups, warnings);
  }

  static List<PoolFile> convert(Value file, Warnings warnings) {
    warnings.otherKeys("the file", file, List.of("partitions", "checksum"));
    Value partitions = file.require("partitions");
    if (partitions.items().isEmpty()) {
      throw partitions.refusal("expected at least one partition, found none");
    }
    return partitions.items().stream()
        .map(partition -> new YuniKornImport(warnings).pool(partition))
        .toList();
  }

  private PoolFile pool(Value partition) {
    Value nameKey = partition.get("name");
    String name = nameKey == null ? "default" : nameKey.parse(YuniKornImport::poolName);
    String owner = "partition " + name;
    warnings.otherKeys(owner, partition, PARTITION_KEYS);
    tree(partition.require("queues"));
    PoolSpec pool =
        PoolSpec.newBuilder()
            .setQueues(queues)
            .setPlacement(placement(owner, partition.get("nodesortpolicy")))
            .setPreemptAfterMs(preemptAfterMs(owner, partition))
            .build();
    if (!hasAcl) {
      queues.forEach(queue -> queue.setUsers(null));
      warnings.add(
          partition.line(),
          owner + ": with no submitacl at all YuniKorn admits nobody; these queues admit anyone");
    }
    partition.ifPresent(
        "placementrules",
        rules -> pool.setRoutes(new YuniKornRoutes(leaves, groups, warnings).convert(rules)));
    groups.declareIn(pool);
    return new PoolFile(name, pool);
  }

  /** The root may be left out of the file. */
  private void tree(Value top) {
    Branch cluster =
        new Branch("", List.of("root"), SubmitAcl.NOBODY, QueueOrder.FIFO, true, DEFAULT_DELAY_MS);
    List<Value> items = top.items();
    if (items.size() != 1 || !items.get(0).require("name").text().equalsIgnoreCase("root")) {
      items.forEach(item -> queue(cluster, item));
      return;
    }
    Value keys = items.get(0);
    warnings.otherKeys("queue root", keys, ROOT_KEYS);
    Branch root = branch(cluster, "", keys);
    children(keys).forEach(item -> queue(root, item));
    if (queues.isEmpty()) {
      warnings.add(keys.line(), "queue root has no children, so jobs go to one queue, default");
      queues.add(QueueSpec.newBuilder().setPath("default").build());
      leaf(queues.get(0), root, true);
    }
    keys.ifPresent("limits", list -> limits.capTopQueues(list, queues));
  }

  private void queue(Branch parent, Value keys) {
    String path =
        QueueNames.path(parent.path(), keys.require("name").text(), keys.line(), warnings);
    warnings.otherKeys("queue " + path, keys, QUEUE_KEYS);
    QueueSpec queue = QueueSpec.newBuilder().setPath(path).build();
    queues.add(queue);
    limits.fill(queue, keys);
    Branch branch = branch(parent, path, keys);
    List<Value> children = children(keys);
    children.forEach(child -> queue(branch, child));
    if (children.isEmpty()) {
      Value isParent = keys.get("parent");
      leaf(queue, branch, isParent != null && isParent.bool());
      if (isParent != null && isParent.bool()) {
        warnings.add(
            isParent.line(),
            "queue " + path + ": queues are not created on demand, so this parent became a leaf");
      }
    }
  }

  private void leaf(QueueSpec queue, Branch branch, boolean onDemand) {
    leaves.add(new Leaf(branch.names(), queue, onDemand));
    queue.setUsers(branch.access().users());
    queue.setOrder(branch.order());
    queue.setPreemptible(branch.preemptible());
    leafDelaysMs.add(branch.delayMs());
  }

  private Branch branch(Branch parent, String path, Value keys) {
    String owner = "queue " + (path.isEmpty() ? "root" : path);
    List<String> names = new ArrayList<>(parent.names());
    if (!path.isEmpty()) {
      names.add(keys.require("name").text());
    }
    SubmitAcl access = parent.access();
    for (String key : List.of("submitacl", "adminacl")) {
      Value acl = keys.get(key);
      if (acl != null) {
        hasAcl = true;
        access = access.with(acl.text(), owner + ": " + key, acl.line(), groups, warnings);
      }
    }
    keys.ifPresent(
        "adminacl",
        acl ->
            warnings.add(
                acl.line(),
                owner + ": adminacl: a queue has no administrators; they may only submit to it"));
    Value properties = keys.get("properties");
    if (properties == null) {
      return new Branch(
          path, names, access, parent.order(), parent.preemptible(), parent.delayMs());
    }
    warnings.otherKeys(owner, properties, PROPERTIES);
    String sort = choice(owner, properties.get("application.sort.policy"), "fifo", "fair");
    String preemption = choice(owner, properties.get("preemption.policy"), "default", "disabled");
    Value delay = properties.get("preemption.delay");
    return new Branch(
        path,
        names,
        access,
        sort == null ? parent.order() : sort.equals("fair") ? QueueOrder.FAIR : QueueOrder.FIFO,
        preemption == null ? parent.preemptible() : !preemption.equals("disabled"),
        delay == null ? parent.delayMs() : delay.durationMs());
  }

  private PlacementPolicy placement(String owner, @Nullable Value policy) {
    Value type = policy;
    if (policy != null && policy.isMapping()) {
      warnings.otherKeys(owner + ": nodesortpolicy", policy, List.of("type"));
      type = policy.get("type");
    }
    return "binpacking".equals(choice(owner, type, "fair", "binpacking"))
        ? PlacementPolicy.PACK
        : PlacementPolicy.SPREAD;
  }

  private @Nullable Long preemptAfterMs(String owner, Value partition) {
    Value preemption = partition.get("preemption");
    if (preemption != null) {
      warnings.otherKeys(owner + ": preemption", preemption, List.of("enabled"));
      Value enabled = preemption.get("enabled");
      if (enabled != null && !enabled.bool()) {
        return null;
      }
    }
    if (leafDelaysMs.size() > 1) {
      warnings.add(
          partition.line(),
          "%s: a preemption.delay for each queue has no counterpart; all got the longest, %s"
              .formatted(owner, Durations.format(leafDelaysMs.last())));
    }
    return leafDelaysMs.isEmpty() ? DEFAULT_DELAY_MS : leafDelaysMs.last();
  }

  /** One of the two values that have a counterpart. Any other gets a warning and the default. */
  private @Nullable String choice(String owner, @Nullable Value value, String usual, String other) {
    if (value == null) {
      return null;
    }
    if (value.text().equalsIgnoreCase(other)) {
      return other;
    }
    if (!value.text().equalsIgnoreCase(usual)) {
      warnings.noCounterpart(
          value.line(), owner + ": " + value.key() + " " + Text.quote(value.text()));
    }
    return usual;
  }

  private static List<Value> children(Value keys) {
    Value list = keys.get("queues");
    return list == null ? List.of() : list.items();
  }

  private static String poolName(String name) {
    Names.check("pool", name);
    return name;
  }
}
