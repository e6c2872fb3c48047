package dev.berth.simulator.cluster;

/** The scheduler did something that its rules forbid. */
public final class SimulationFault extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final String rule;

  public SimulationFault(String rule, String finding) {
    super(rule + ": " + finding, null, false, false);
    this.rule = rule;
  }

  /** The engine threw, which in production aborts the transaction. */
  SimulationFault(RuntimeException thrown) {
    super("the engine threw " + thrown, thrown, false, false);
    this.rule = "the engine threw";
  }

  /** The same for all faults of a kind, so that shrinking a history keeps to one. */
  public String rule() {
    return rule;
  }
}
