package dev.berth.simulator.scenario;

import dev.berth.avro.Command;
import dev.berth.avro.PoolSpec;
import dev.berth.avro.Rejection;
import dev.berth.schemas.spec.Refusal;
import dev.berth.simulator.cluster.Decisions;
import dev.berth.simulator.cluster.Messages;
import dev.berth.simulator.cluster.Observer;
import dev.berth.simulator.cluster.SimulatedCluster;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One run of a scenario: its cluster, and the rejections that no {@code expect} has named yet. */
final class Run implements Observer {
  final SimulatedCluster cluster;

  private final @Nullable Narrator narrator;
  private final List<Rejection> rejections = new ArrayList<>();
  private int requests;

  Run(SimulatedCluster cluster, @Nullable Narrator narrator) {
    this.cluster = cluster;
    this.narrator = narrator;
  }

  String nextRequestId() {
    return "simulated-" + ++requests;
  }

  void configure(PoolSpec spec) {
    Command command = Messages.configure(cluster.pool(), spec);
    command.setRequestId(nextRequestId());
    command.setCaller(RequestReader.DEFAULT_USER);
    cluster.send(command);
  }

  /** For what a client would refuse before it reached the scheduler. */
  void refuse(@Nullable String job, Refusal refusal) {
    Rejection rejection =
        Rejection.newBuilder()
            .setPool(cluster.pool())
            .setTimeMs(cluster.nowMs())
            .setJob(job)
            .setCode(refusal.code())
            .setMessage(refusal.getMessage())
            .build();
    rejections.add(rejection);
    if (narrator != null) {
      narrator.refused(rejection);
    }
  }

  List<Rejection> takeRejections() {
    List<Rejection> taken = List.copyOf(rejections);
    rejections.clear();
    return taken;
  }

  @Override
  public void decided(@Nullable Command command, long timeMs, Decisions decisions) {
    for (Rejection rejection : decisions.rejections()) {
      if (!SimulatedCluster.refusesHeartbeat(command, rejection)) {
        rejections.add(rejection);
      }
    }
  }
}
