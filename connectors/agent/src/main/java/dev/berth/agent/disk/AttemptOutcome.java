package dev.berth.agent.disk;

import dev.berth.agent.node.LaunchFailure;
import dev.berth.avro.Outcome;
import dev.berth.schemas.spec.Text;

/**
 * How an attempt ended, or why it is being stopped.
 *
 * @param nodeFault whether it is lost because the node could not launch it
 */
public record AttemptOutcome(Outcome outcome, String message, boolean nodeFault) {
  public static final int MESSAGE_CHARS = 400;

  public AttemptOutcome {
    message = Text.printable(Text.clip(message, MESSAGE_CHARS));
  }

  public AttemptOutcome(Outcome outcome, String message) {
    this(outcome, message, false);
  }

  public static AttemptOutcome of(LaunchFailure failure) {
    Outcome outcome = failure.nodeFault() ? Outcome.LOST : Outcome.START_FAILED;
    return new AttemptOutcome(outcome, failure.getMessage(), failure.nodeFault());
  }

  public static AttemptOutcome byNodeFault(String message) {
    return new AttemptOutcome(Outcome.LOST, message, true);
  }
}
