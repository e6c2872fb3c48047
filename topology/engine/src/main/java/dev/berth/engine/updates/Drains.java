package dev.berth.engine.updates;

import dev.berth.avro.StopCause;
import dev.berth.engine.state.Attempt;
import dev.berth.engine.state.Instance;
import dev.berth.engine.state.Job;
import dev.berth.engine.state.Node;
import dev.berth.engine.state.Time;
import dev.berth.engine.state.Writers;
import dev.berth.schemas.spec.Ids;

/**
 * Moves a service's instances off nodes that are draining or no longer meet its constraints, within
 * its {@code maxUnavailable} or its {@code surge}.
 */
public final class Drains {
  private final Writers write;
  private final Replacements replacements;

  public Drains(Writers write, Replacements replacements) {
    this.write = write;
    this.replacements = replacements;
  }

  /** Returns when a move whose replacement has failed may be tried again. */
  public long advance(Job job) {
    long wakeMs = Time.NEVER;
    Ids ids = job.instances.toMove();
    for (int id = ids.first(); id >= 0; id = ids.next(id + 1)) {
      Attempt attempt = job.instances.attemptOf(id);
      Instance instance = attempt.instance;
      Node node = attempt.node;
      // The node's status says what holds the move up.
      write.state().changes.publish(node);

      if (instance.backoffUntilMs() > write.state().nowMs()) {
        wakeMs = Math.min(wakeMs, instance.backoffUntilMs());
      } else if (instance.backoffUntilMs() != Time.NONE) {
        write.instances.endBackoff(instance);
      }
      if (attempt.mayMove()) {
        replacements.replace(instance, instance.variant(), StopCause.DRAINED, whyItMoves(node));
      }
    }
    return wakeMs;
  }

  static String whyItMoves(Node node) {
    return node.name + (node.draining() ? " is draining" : " no longer meets its constraints");
  }
}
