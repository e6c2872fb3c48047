package dev.berth.engine.state;

import dev.berth.schemas.spec.IdSet;

/** The instances of a job that {@code after: each} holds back. All of it is derived. */
final class Gate {
  /** The ids whose namesakes in the awaited jobs have not all succeeded. */
  final IdSet closed = new IdSet();

  /** Of those, the ids whose namesakes never will, since their job has ended. */
  final IdSet barred = new IdSet();

  /** The instances that would be ready if it were open for them. */
  final IdSet waiting = new IdSet();
}
