package dev.berth.simulator.check;

import dev.berth.avro.Command;
import dev.berth.engine.work.Bounds;
import dev.berth.simulator.cluster.Decisions;
import dev.berth.simulator.cluster.Observer;
import dev.berth.simulator.cluster.SimulatedCluster;
import dev.berth.simulator.cluster.SimulationFault;
import org.jspecify.annotations.Nullable;

/**
 * Holds an engine to every invariant but the {@link Twin}'s, and throws a {@link SimulationFault}
 * at the first breach.
 *
 * <p>It shares no code with the engine. It keeps a ledger of its own from the commands, placements
 * and events, judges each decision against that as it is made, and after each step compares the
 * engine's views with it. Where the rules leave a choice, it accepts any.
 */
public final class Checker implements Observer {
  private final SimulatedCluster cluster;
  private final Ledger ledger = new Ledger();
  private final AttemptRules attempts;
  private final Bookkeeper bookkeeper;
  private final PastRules past = new PastRules(ledger);
  private final StatusTopic statusTopic;
  private boolean unsettled;

  public Checker(SimulatedCluster cluster) {
    this.cluster = cluster;
    this.statusTopic = new StatusTopic(cluster.pool(), cluster.bounds() == Bounds.TINY);
    this.attempts = new AttemptRules(ledger, cluster, statusTopic);
    this.bookkeeper = new Bookkeeper(ledger, attempts, statusTopic);
  }

  @Override
  public void decided(@Nullable Command command, long timeMs, Decisions decisions) {
    past.timePasses(timeMs);
    ledger.nowMs = timeMs;
    bookkeeper.enter(command, decisions);
    decisions.statuses().forEach(statusTopic::write);
    unsettled |= !decisions.isEmpty();
  }

  @Override
  public void settled(long timeMs) {
    if (unsettled) {
      unsettled = false;
      attempts.settled();
      bookkeeper.settled();
    }
  }

  @Override
  public void stepEnded() {
    check(EngineViews.of(cluster.engine()));
  }

  @Override
  public void calmed() {
    bookkeeper.requireAllAnswered();
    new CalmRules(ledger, cluster).check(EngineViews.of(cluster.engine()));
  }

  void check(EngineViews views) {
    past.timePasses(cluster.nowMs());
    ledger.nowMs = cluster.nowMs();
    past.check(views.pastUse());
    new AccountRules(ledger).check(views);
    attempts.services.check(views);
    ReasonRules.check(ledger, attempts, views);
    statusTopic.check(views);
  }
}
