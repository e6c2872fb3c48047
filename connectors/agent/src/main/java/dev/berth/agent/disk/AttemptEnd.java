package dev.berth.agent.disk;

import dev.berth.agent.node.LaunchFailure;
import dev.berth.avro.Outcome;
import dev.berth.schemas.spec.Text;

/**
 * How an attempt ended, or why it is being stopped.
 *
 * @param nodeFault whether it is lost because the node could not launch it
 */
public record AttemptEnd(Outcome outcome, String message, boolean nodeFault) {
  private static final int MESSAGE_CHARS = 400;

  public AttemptEnd {
    message = Text.printable(Text.clip(message, MESSAGE_CHARS));
  }

  public AttemptEnd(Outcome outcome, String message) {
    this(outcome, message, false);
  }

  public static AttemptEnd of(LaunchFailure failure) {
    Outcome outcome = failure.nodeFault() ? Outcome.LOST : Outcome.START_FAILED;
    return new AttemptEnd(outcome, failure.getMessage(), failure.nodeFault());
  }

  public static AttemptEnd byNodeFault(String message) {
    return new AttemptEnd(Outcome.LOST, message, true);
  }
}
