package dev.berth.engine.io;

import dev.berth.avro.Event;
import dev.berth.avro.JobOutcome;
import dev.berth.avro.Placement;
import dev.berth.avro.Rejection;
import dev.berth.avro.Reply;
import dev.berth.avro.Status;
import org.jspecify.annotations.Nullable;

/**
 * Where one pool's decisions go. The records share parts with the engine, so they may be kept but
 * not changed, and no method may call back into the engine.
 */
public interface Outputs {
  /** An order to run or stop an attempt, or null once it has ended. */
  void placement(String node, long attemptId, @Nullable Placement placement);

  void reply(Reply reply);

  void rejection(Rejection rejection);

  void event(Event event);

  void outcome(JobOutcome outcome);

  /** The latest state under a whole key of the status topic, or null if the entity is gone. */
  void status(String key, @Nullable Status status);
}
