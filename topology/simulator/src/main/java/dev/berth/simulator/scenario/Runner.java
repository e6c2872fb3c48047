package dev.berth.simulator.scenario;

import dev.berth.schemas.files.Value;
import dev.berth.schemas.spec.Refusal;
import dev.berth.simulator.check.Checker;
import dev.berth.simulator.check.Twin;
import dev.berth.simulator.cluster.Observer;
import dev.berth.simulator.cluster.SimulatedCluster;
import dev.berth.simulator.cluster.SimulationFault;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Runs scenarios. Each run has an engine of its own, so one runner may serve many threads. */
public final class Runner {
  private final List<Function<SimulatedCluster, Observer>> observers = new ArrayList<>();
  private @Nullable Consumer<String> out;
  private boolean rebuilds;
  private boolean checks;

  /** Tells what happens, line by line. */
  public Runner narrating(Consumer<String> lines) {
    out = lines;
    return this;
  }

  /** Rebuilds the engine from its stores after each step. */
  public Runner rebuilding(boolean wanted) {
    rebuilds = wanted;
    return this;
  }

  /** Holds the engine to its invariants, as a scenario's own {@code check: true} does. */
  public Runner checking(boolean wanted) {
    checks = wanted;
    return this;
  }

  public Runner observedBy(Function<SimulatedCluster, Observer> observer) {
    observers.add(observer);
    return this;
  }

  /**
   * Throws a {@link ScenarioFailure} at the first step that fails, or a {@link Refusal} at one that
   * names a node that has not joined.
   */
  public void run(Scenario scenario) {
    SimulatedCluster cluster =
        new SimulatedCluster(scenario.pool, scenario.startMs, scenario.bounds);
    Narrator narrator = out == null ? null : new Narrator(out, scenario.startMs);
    Run run = new Run(cluster, narrator);
    cluster.observe(run);
    if (narrator != null) {
      cluster.observe(narrator);
    }
    if (checks || scenario.wantsChecks) {
      cluster.observe(new Checker(cluster));
      cluster.observe(new Twin(cluster));
    }
    observers.forEach(observer -> cluster.observe(observer.apply(cluster)));
    for (Step step : scenario.steps) {
      if (narrator != null) {
        narrator.step(step, cluster.nowMs());
      }
      perform(step, run);
    }
  }

  private void perform(Step step, Run run) {
    Value written = step.written();
    try {
      step.action().accept(run);
      run.cluster.endStep();
      if (rebuilds) {
        run.cluster.restartScheduler();
        run.cluster.endStep();
      }
    } catch (SimulationFault fault) {
      String finding = written.source() + ":" + written.line() + ": " + fault.getMessage();
      throw new ScenarioFailure(fault.rule(), finding, fault.getCause());
    } catch (Refusal refusal) {
      throw written.locate(refusal);
    }
  }
}
