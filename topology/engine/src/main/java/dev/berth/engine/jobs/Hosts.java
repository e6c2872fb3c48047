package dev.berth.engine.jobs;

import dev.berth.avro.JobSpec;
import dev.berth.engine.state.Job;
import dev.berth.engine.state.Pool;
import dev.berth.engine.state.Rollout;
import dev.berth.schemas.spec.Refusal;

/** Keeps each exposed host to one user, whose services may share it. */
public final class Hosts {
  private Hosts() {}

  public static void checkFree(Pool pool, JobSpec spec, String user) {
    if (spec.getExpose() == null) {
      return;
    }
    String host = spec.getExpose().getHost();
    for (Job other : pool.services()) {
      if (holds(other, host) && !other.spec().getUser().equals(user)) {
        throw Refusal.conflict(
                "the host %s belongs to the service %s of %s; pick another"
                    .formatted(host, other.name, other.spec().getUser()))
            .under("expose");
      }
    }
  }

  /** An update that may yet roll back keeps the earlier host too. */
  private static boolean holds(Job service, String host) {
    Rollout rollout = service.rollout();
    return exposes(service.spec(), host)
        || (rollout != null && rollout.open() && exposes(rollout.previousSpec(), host));
  }

  private static boolean exposes(JobSpec spec, String host) {
    return spec.getExpose() != null && spec.getExpose().getHost().equals(host);
  }
}
