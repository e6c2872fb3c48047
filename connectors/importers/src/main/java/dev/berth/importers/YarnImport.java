package dev.berth.importers;

import dev.berth.avro.PoolSpec;
import dev.berth.avro.QueueSpec;
import dev.berth.schemas.files.PoolFile;
import dev.berth.schemas.files.Source;
import dev.berth.schemas.spec.Limits;
import dev.berth.schemas.spec.Refusal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Walks the queue tree of a capacity-scheduler.xml. {@link YarnLeaves} does what only leaves have.
 */
final class YarnImport {
  private static final String PREEMPTION = "yarn.resourcemanager.scheduler.monitor.enable";

  private static final String USER_PREEMPTION =
      "yarn.resourcemanager.monitor.capacity.preemption.intra-queue-preemption.enabled";

  private final YarnSettings settings;
  private final Warnings warnings;
  private final List<QueueSpec> queues = new ArrayList<>();
  private final List<Leaf> leaves = new ArrayList<>();
  private final Groups groups;
  private final boolean preempts;
  private final boolean preemptsForUsers;

  /** A queue by its path in YARN and in Berth, with all that it hands down. */
  record Branch(
      String yarnPath,
      String path,
      ClusterShare guarantee,
      ClusterShare max,
      SubmitAcl access,
      boolean stopped,
      boolean protectedFromPreemption,
      boolean preemptsForUsers,
      YarnLifetimes lifetimes) {}

  private YarnImport(YarnSettings settings, Warnings warnings) {
    this.settings = settings;
    this.warnings = warnings;
    HadoopProperty monitor = settings.named(PREEMPTION);
    this.preempts = monitor != null && monitor.bool();
    HadoopProperty withinQueues = settings.named(USER_PREEMPTION);
    this.preemptsForUsers = preempts && withinQueues != null && withinQueues.bool();
    this.groups = new Groups(warnings);
  }

  static PoolFile convert(Source source, int linesBefore, Warnings warnings) {
    YarnSettings settings = new YarnSettings(HadoopXml.read(source, linesBefore, warnings));
    HadoopProperty top = settings.of("root", "queues");
    if (top == null || names(top).isEmpty()) {
      throw Refusal.invalid(
          source.name()
              + ": expected a capacity-scheduler.xml, found no yarn.scheduler.capacity.root.queues");
    }
    PoolSpec pool = new YarnImport(settings, warnings).pool(top);
    settings.warnOfTheRest(warnings);
    return new PoolFile("default", pool);
  }

  private PoolSpec pool(HadoopProperty top) {
    // The root always has the whole cluster, whatever these say.
    settings.of("root", "capacity");
    settings.of("root", "maximum-capacity");
    Branch cluster =
        new Branch(
            "",
            "",
            ClusterShare.ALL,
            ClusterShare.ALL,
            rootAccess(),
            false,
            false,
            preemptsForUsers,
            YarnLifetimes.NONE);
    children(branch(cluster, "root", "", ClusterShare.ALL, ClusterShare.ALL), top, 1);
    capTopQueues();
    new YarnNodeLabels(settings, warnings).constrain(leaves);
    PoolSpec pool = PoolSpec.newBuilder().setQueues(queues).build();
    pool.setRoutes(new YarnRoutes(settings, leaves, groups, warnings).convert());
    groups.declareIn(pool);
    if (!preempts) {
      pool.setPreemptAfterMs(null);
    }
    return pool;
  }

  /** Either ACL of the root is a star unless it is set, and an administrator may submit. */
  private SubmitAcl rootAccess() {
    HadoopProperty enabled = settings.named("yarn.acl.enable");
    HadoopProperty submitters = settings.of("root", "acl_submit_applications");
    HadoopProperty administrators = settings.of("root", "acl_administer_queue");
    if (submitters == null || (enabled != null && !enabled.bool())) {
      return SubmitAcl.ANYONE;
    }
    if (administrators == null && !submitters.is("*")) {
      warnings.add(
          submitters.line(),
          submitters.name()
              + " keeps nobody out while root.acl_administer_queue is not set, so anyone may"
              + " submit; to apply the ACLs, set that to a space and import again");
    }
    return administrators == null ? SubmitAcl.ANYONE : SubmitAcl.NOBODY;
  }

  /** The general limit is also the root's, and so the whole cluster's. Berth has no root. */
  private void capTopQueues() {
    HadoopProperty limit = parallelLimit("root");
    if (limit == null) {
      return;
    }
    int most = (int) limit.number();
    long sum = 0;
    for (QueueSpec queue : queues) {
      if (!queue.getPath().contains(".")) {
        queue.setMaxRunningJobs(
            Math.min(most, Objects.requireNonNullElse(queue.getMaxRunningJobs(), most)));
        sum += queue.getMaxRunningJobs();
      }
    }
    if (sum > most) {
      warnings.add(
          limit.line(),
          "%s: YARN runs %s in the whole cluster, and these queues %s together; lower their maxRunningJobs"
              .formatted(limit.name(), most, sum));
    }
  }

  private @Nullable HadoopProperty parallelLimit(String yarnPath) {
    HadoopProperty limit = settings.ofQueueOrAll(yarnPath, "max-parallel-apps");
    return limit != null && limit.number() >= 0 && limit.number() < Integer.MAX_VALUE
        ? limit
        : null;
  }

  private void children(Branch parent, HadoopProperty list, int depth) {
    List<String> names = names(list);
    if (depth > Limits.QUEUE_DEPTH || queues.size() + names.size() > Limits.QUEUES) {
      throw Refusal.limit(list.refusal("the limit is 2,000 queues, 10 deep").getMessage());
    }
    Map<String, YarnCapacity> capacities = new LinkedHashMap<>();
    for (String name : names) {
      HadoopProperty capacity = settings.of(parent.yarnPath() + "." + name, "capacity");
      capacities.put(
          name,
          capacity == null ? new YarnCapacity.Percent(0) : YarnCapacity.parse(capacity, warnings));
    }
    YarnSiblings siblings = new YarnSiblings(capacities.values(), list, warnings);
    capacities.forEach(
        (name, capacity) -> {
          QueueSpec queue =
              QueueSpec.newBuilder()
                  .setPath(QueueNames.path(parent.path(), name, list.line(), warnings))
                  .setWeight(siblings.weight(capacity))
                  .build();
          queues.add(queue);
          fill(queue, parent, parent.yarnPath() + "." + name, siblings.guarantee(capacity), depth);
        });
  }

  private void fill(
      QueueSpec queue, Branch parent, String yarnPath, YarnCapacity guarantee, int depth) {
    YarnCapacity max = max(yarnPath);
    Branch branch =
        branch(
            parent,
            yarnPath,
            queue.getPath(),
            parent.guarantee().narrow(guarantee),
            parent.max().narrow(max));
    queue.setGuarantee(ClusterShare.quota(guarantee));
    // Under a limited parent even 100% is written, as percentages below it are of this maximum.
    if (!branch.max().equals(ClusterShare.ALL)) {
      queue.setMax(ClusterShare.quota(max));
    }
    queue.setClosed(branch.stopped());
    HadoopProperty parallel = parallelLimit(yarnPath);
    if (parallel != null) {
      queue.setMaxRunningJobs((int) parallel.number());
    }
    HadoopProperty list = settings.of(yarnPath, "queues");
    if (list == null || names(list).isEmpty()) {
      new YarnLeaves(settings, warnings).fill(queue, branch);
      leaves.add(new Leaf(List.of(yarnPath.split("\\.")), queue, createsChildren(yarnPath)));
    } else {
      children(branch, list, depth + 1);
    }
  }

  private boolean createsChildren(String yarnPath) {
    for (String key : List.of("auto-create-child-queue", "auto-queue-creation-v2")) {
      HadoopProperty enabled = settings.of(yarnPath, key + ".enabled");
      if (enabled != null && enabled.is("true")) {
        warnings.add(
            enabled.line(),
            enabled.name() + ": queues are not created on demand, so this parent became a leaf");
        return true;
      }
    }
    return false;
  }

  private YarnCapacity max(String yarnPath) {
    HadoopProperty setting = settings.of(yarnPath, "maximum-capacity");
    if (setting == null || setting.is("-1") || setting.is("-1.0")) {
      return new YarnCapacity.Percent(100);
    }
    YarnCapacity max = YarnCapacity.parse(setting, warnings);
    if (max instanceof YarnCapacity.Weight) {
      throw setting.expected("a percentage or amounts");
    }
    return max;
  }

  private Branch branch(
      Branch parent, String yarnPath, String path, ClusterShare guarantee, ClusterShare max) {
    HadoopProperty state = settings.of(yarnPath, "state");
    if (state != null && !state.is("RUNNING") && !state.is("STOPPED")) {
      throw state.expected("RUNNING or STOPPED");
    }
    HadoopProperty spared = settings.of(yarnPath, "disable_preemption");
    if (spared != null && !preempts) {
      warnings.add(
          spared.line(),
          spared.name()
              + ": preemption is off, as it is in YARN by default; if your yarn-site.xml turns it"
              + " on, remove preemptAfter: never");
    }
    HadoopProperty administrators = settings.of(yarnPath, "acl_administer_queue");
    if (administrators != null && !administrators.value().isEmpty()) {
      warnings.add(
          administrators.line(),
          administrators.name() + ": a queue has no administrators; they may only submit to it");
    }
    return new Branch(
        yarnPath,
        path,
        guarantee,
        max,
        admit(
            admit(parent.access(), settings.of(yarnPath, "acl_submit_applications")),
            administrators),
        parent.stopped() || (state != null && state.is("STOPPED")),
        spared == null ? parent.protectedFromPreemption() : spared.bool(),
        preemptsForUsers(parent, yarnPath),
        parent.lifetimes().below(settings, yarnPath, warnings));
  }

  private boolean preemptsForUsers(Branch parent, String yarnPath) {
    HadoopProperty disabled = settings.of(yarnPath, "intra-queue-preemption.disable_preemption");
    if (disabled == null) {
      return parent.preemptsForUsers();
    }
    if (!preemptsForUsers && !disabled.bool()) {
      warnings.add(
          disabled.line(),
          disabled.name()
              + ": preemption within queues is off, as it is in YARN by default; if your yarn-site.xml turns it on, set preemptForUsers");
    }
    return preemptsForUsers && !disabled.bool();
  }

  private SubmitAcl admit(SubmitAcl access, @Nullable HadoopProperty acl) {
    return acl == null ? access : access.with(acl.raw(), acl.name(), acl.line(), groups, warnings);
  }

  private static List<String> names(HadoopProperty list) {
    return Arrays.stream(list.value().split(",", Limits.QUEUES + 2))
        .map(String::strip)
        .filter(name -> !name.isEmpty())
        .toList();
  }
}
