package dev.berth.simulator.check;

import dev.berth.avro.NodeState;
import dev.berth.avro.OnDisconnect;
import dev.berth.avro.Placement;
import dev.berth.avro.StopCause;
import dev.berth.simulator.cluster.SimulatedAgent;
import dev.berth.simulator.cluster.SimulatedCluster;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** Judges each placement against the ledger as it stood just before: invariants 1, 3 and 4. */
final class PlacementRules {
  /** No back-off is so short that an instance starts this often with the clock standing still. */
  private static final int MAX_STARTS_AT_AN_INSTANT = 100;

  private final Ledger ledger;
  private final SimulatedCluster cluster;
  private final Set<Long> usedIds = new HashSet<>();
  private final Set<KnownJob> gangsPlaced = new HashSet<>();
  private int restartsAtThisInstant;

  PlacementRules(Ledger ledger, SimulatedCluster cluster) {
    this.ledger = ledger;
    this.cluster = cluster;
  }

  void placing(KnownAttempt attempt) {
    Rule.ONE_ATTEMPT.require(usedIds.add(attempt.id()), "{} has an id used before", attempt);
    requireSoleAttempt(attempt);
    requireRoom(attempt);
    requireEligible(attempt);
    if (attempt.job.isGang()) {
      gangsPlaced.add(attempt.job);
    }
  }

  /** A gang is placed in one call of the engine, which is one transaction. */
  void callEnded() {
    for (KnownJob gang : gangsPlaced) {
      List<KnownAttempt> members = gang.live.stream().filter(one -> !one.isStopping()).toList();
      Rule.GANG.require(
          !gang.isGang() || gang.live.size() >= gang.gangNeeds(),
          "{} needs {} members, and has only {}",
          gang,
          gang.gangNeeds(),
          gang.live);
      String within = gang.spec.getGang().getWithin();
      if (within != null && gang.isGang()) {
        long values = members.stream().map(one -> label(one, within)).distinct().count();
        Rule.GANG.require(values <= 1, "{} are not within one {}", members, within);
      }
    }
    gangsPlaced.clear();
  }

  void requireWholeGangs() {
    for (KnownJob job : ledger.jobs.values()) {
      if (job.isGang() && job.live.stream().anyMatch(member -> !member.isStopping())) {
        Rule.GANG.require(
            job.live.size() >= job.gangNeeds(),
            "{} needs {} members, and runs on with {}",
            job,
            job.gangNeeds(),
            job.live);
      }
    }
  }

  private void requireSoleAttempt(KnownAttempt attempt) {
    KnownInstance instance = attempt.instance();
    Rule.ONE_ATTEMPT.require(
        instance.current == null
            || (attempt.job.surges().getMax() > 0 && instance.outgoing == null),
        "{} is placed while {} is live",
        attempt,
        instance.current);
    KnownAttempt previous = instance.previous;
    if (previous == null) {
      return;
    }
    SimulatedAgent agent = cluster.agent(previous.node());
    if (previous.task().getOnDisconnect() == OnDisconnect.STOP
        && agent.node().stopDelayMs() <= previous.task().getStopGraceMs()) {
      Rule.ONE_ATTEMPT.require(
          !agent.runningAttempts().contains(previous.id()),
          "{} is a second copy of {}, despite onDisconnect: stop",
          attempt,
          previous);
    }
    restartsAtThisInstant = previous.placedMs == ledger.nowMs ? restartsAtThisInstant + 1 : 0;
    Rule.PROGRESS.require(
        restartsAtThisInstant < MAX_STARTS_AT_AN_INSTANT * attempt.job.instances.size(),
        "{} restarts again and again while no time passes",
        attempt.job);
  }

  private void requireRoom(KnownAttempt attempt) {
    Placement placement = attempt.placement;
    Map<String, Long> needs = attempt.resources;
    FreeRoom room = ledger.room(ledger.node(attempt.node()));
    Rule.NO_OVERCOMMIT.require(
        room.fits(attempt.task()),
        "{} needs {} and {}, and does not fit in {} beside {}",
        attempt,
        needs,
        attempt.task().getConstraints(),
        room.node.capacity,
        ledger.attemptsOn(room.node));
    List<Integer> devices = placement.getGpuDevices();
    Rule.NO_OVERCOMMIT.require(
        devices.size() == FreeRoom.devices(needs)
            && new HashSet<>(devices).size() == devices.size()
            && devices.stream().allMatch(device -> room.hasOn(device, FreeRoom.perDevice(needs))),
        "{} needs {}, which the devices {} cannot give",
        attempt,
        needs,
        devices);
    Rule.NO_OVERCOMMIT.require(
        ledger.overQueueMax(attempt.job, needs, any -> true) != Truth.YES,
        "{} takes {} or a queue above it past its max",
        attempt,
        attempt.job.queue);
    Rule.NO_OVERCOMMIT.require(
        ledger.overUserMax(attempt.job, needs, any -> true) != Truth.YES,
        "{} takes {} past a userMax or a groupMax",
        attempt,
        attempt.job.user);
  }

  private void requireEligible(KnownAttempt attempt) {
    KnownJob job = attempt.job;
    KnownNode node = ledger.node(attempt.node());
    Rule rule = Rule.ELIGIBILITY;
    rule.require(node.state == NodeState.READY, "{} goes to a {} node", attempt, node.state);
    rule.require(
        ledger.admits(node, job),
        "{} goes to a node that is not for its queue, or only for verified work",
        attempt);
    rule.require(
        attempt.placement.getVerified() == job.verified,
        "{} misstates whether its job is verified",
        attempt);
    rule.require(!node.unfit, "{} goes to a node that can launch nothing", attempt);
    rule.require(!node.deaf, "{} goes to a node that does not read its placements", attempt);
    rule.require(
        node.incarnation.equals(attempt.placement.getIncarnation()),
        "{} goes to an incarnation that does not hold the node",
        attempt);
    rule.require(job.end == null && !job.cancelled, "{} belongs to a job that is over", attempt);
    rule.require(!job.held, "{} belongs to a held job", attempt);
    rule.require(job.waitsForDependency() != Truth.YES, "{} runs before its dependency", attempt);
    rule.require(
        job.isGated(attempt.placement.getInstance(), ledger) != Truth.YES,
        "{} runs before the instance that it waits for has succeeded",
        attempt);
    rule.require(!job.isDelayedAt(ledger.nowMs), "{} runs before its delay is over", attempt);
    rule.require(!ledger.awaitsTurn(job), "{} runs before its turn", attempt);
    rule.require(
        ledger.nowMs >= attempt.instance().notBeforeMs,
        "{} runs before its back-off is over",
        attempt);
    rule.require(job.isService() || !attempt.instance().exitedZero, "{} has succeeded", attempt);
    rule.require(
        isReplacement(attempt) || ledger.atJobLimit(job, 1) != Truth.YES,
        "{} passes a job limit",
        attempt);
    attempt
        .task()
        .getMaxPer()
        .forEach(
            (label, most) -> {
              long beside =
                  job.live.stream()
                      .filter(other -> !other.isStopping() && !other.nodeWasLost)
                      .filter(other -> other.task().getMaxPer().containsKey(label))
                      .filter(other -> label(other, label).equals(label(attempt, label)))
                      .count();
              rule.require(beside < most, "{} passes maxPer {}: {}", attempt, label, most);
            });
  }

  /** Its place was kept through the stop or the crash, so its job counts as running throughout. */
  private static boolean isReplacement(KnownAttempt attempt) {
    KnownAttempt previous = attempt.instance().previous;
    if (attempt.instance().current != null) {
      return true;
    }
    return previous != null
        && attempt.job.isService()
        && (previous.crashed
            || previous.stopCause == StopCause.UPDATED
            || previous.stopCause == StopCause.DRAINED);
  }

  private String label(KnownAttempt attempt, String label) {
    return Objects.requireNonNullElse(ledger.node(attempt.node()).labels.get(label), "");
  }
}
