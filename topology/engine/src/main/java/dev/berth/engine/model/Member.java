package dev.berth.engine.model;

import org.jspecify.annotations.Nullable;

/** A user in one queue. It exists only while they have a live job there. */
public final class Member extends Account {
  public final Queue queue;
  public final String user;

  /** The same user in the parent queue, unless that is the root. */
  public final @Nullable Member parent;

  /** How many of those jobs make the user active. */
  public int activeJobs;

  public Member(Queue queue, String user, @Nullable Member parent) {
    this.parent = parent;
    this.queue = queue;
    this.user = user;
  }
}
