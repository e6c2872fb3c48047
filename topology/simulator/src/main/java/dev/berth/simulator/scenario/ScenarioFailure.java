package dev.berth.simulator.scenario;

import org.jspecify.annotations.Nullable;

/** An {@code expect} did not hold, or the scheduler broke a rule. The message gives the line. */
public final class ScenarioFailure extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final String kind;
  private final String finding;

  ScenarioFailure(String kind, String finding, @Nullable Throwable cause) {
    super(finding, cause, false, false);
    this.kind = kind;
    this.finding = finding;
  }

  /** {@code expect}, or the name of the broken rule. */
  public String kind() {
    return kind;
  }

  @Override
  public String getMessage() {
    return finding;
  }
}
