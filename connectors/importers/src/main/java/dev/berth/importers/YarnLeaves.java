package dev.berth.importers;

import dev.berth.avro.QueueOrder;
import dev.berth.avro.QueueSpec;
import dev.berth.avro.Quota;
import dev.berth.importers.YarnImport.Branch;

/** The order and the limits of a YARN leaf queue, with YARN's defaults written out. */
record YarnLeaves(YarnSettings settings, Warnings warnings) {
  private static final int DEFAULT_MAX_APPLICATIONS = 10_000;

  void fill(QueueSpec queue, Branch leaf) {
    queue.setUsers(leaf.access().users());
    queue.setPreemptible(!leaf.protectedFromPreemption());
    queue.setOrder(order(leaf));
    HadoopProperty minimum = settings.ofQueueOrAll(leaf.yarnPath(), "minimum-user-limit-percent");
    if (minimum != null) {
      queue.setMinUserPercent((int) Math.round(minimum.number()));
    }
    // In a fifo queue where one user may have it all, YARN finds nobody above their share.
    boolean shared = queue.getMinUserPercent() < 100 || queue.getOrder() == QueueOrder.FAIR;
    queue.setPreemptForUsers(shared && leaf.preemptsForUsers() && !leaf.protectedFromPreemption());
    leaf.lifetimes().fill(queue);
    limitUsers(queue, leaf);
    limitJobs(queue, leaf);
  }

  private QueueOrder order(Branch leaf) {
    HadoopProperty policy = settings.of(leaf.yarnPath(), "ordering-policy");
    if (policy != null && policy.is("fair")) {
      return QueueOrder.FAIR;
    }
    if (policy != null && !policy.is("fifo")) {
      warnings.noCounterpart(policy.line(), policy.name() + " " + policy.value());
    }
    return QueueOrder.FIFO;
  }

  /** The factor multiplies the queue's guarantee, while a userMax is of its maximum. */
  private void limitUsers(QueueSpec queue, Branch leaf) {
    HadoopProperty setting = settings.ofQueueOrAll(leaf.yarnPath(), "user-limit-factor");
    double factor = setting == null ? 1 : setting.number();
    if (factor < 0) {
      return;
    }
    ClusterShare most = leaf.guarantee().times(factor);
    if (most.isNothing() || (!most.isAbsolute() && leaf.max().isAbsolute())) {
      warnings.add(
          setting == null ? 1 : setting.line(),
          leaf.yarnPath() + ": user-limit-factor gives no usable limit here; set userMax yourself");
    } else if (most.isAbsolute()) {
      queue.setUserMax(Quota.newBuilder().setAmounts(most.amounts()).build());
    } else if (most.fraction() < leaf.max().fraction()) {
      queue.setUserMax(ClusterShare.percentQuota(100 * most.fraction() / leaf.max().fraction()));
    }
  }

  /** A queue with no limit of its own gets its share of the cluster's. */
  private void limitJobs(QueueSpec queue, Branch leaf) {
    HadoopProperty cluster = settings.named(YarnSettings.PREFIX + "maximum-applications");
    HadoopProperty own = settings.of(leaf.yarnPath(), "maximum-applications");
    if (own != null && own.number() >= 0) {
      queue.setMaxJobs((int) own.number());
      return;
    }
    double total = cluster == null ? DEFAULT_MAX_APPLICATIONS : cluster.number();
    ClusterShare guarantee = leaf.guarantee();
    if (guarantee.isAbsolute() || guarantee.isNothing()) {
      queue.setMaxJobs((int) total);
      if (cluster != null) {
        warnings.add(
            cluster.line(),
            "%s: the share of %s is not known, so it got the whole limit"
                .formatted(cluster.name(), leaf.yarnPath()));
      }
    } else {
      // The small addend keeps 10000 * 0.7 * 0.1 from being cut to 699.
      queue.setMaxJobs((int) (total * guarantee.fraction() + 1e-6));
    }
  }
}
