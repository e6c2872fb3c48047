package dev.berth.engine.state;

import static java.util.Objects.requireNonNull;

import dev.berth.avro.Quota;
import dev.berth.avro.Reason;
import dev.berth.engine.resources.QuotaAmounts;
import dev.berth.engine.resources.Resources;

/** The account of a group's users together, in a queue that gives the group a maximum. */
public final class GroupInQueue extends Account {
  public final String name;
  private final Queue queue;
  QuotaAmounts max = QuotaAmounts.NONE;

  GroupInQueue(Queue queue, String name) {
    this.queue = queue;
    this.name = name;
  }

  Quota quota() {
    return requireNonNull(queue.spec().getGroupMax().get(name));
  }

  void include(UserInQueue member) {
    used.add(member.used, 1);
    leaving.add(member.leaving, 1);
    claimed.add(member.claimed, 1);
    lasting.add(member.lasting, 1);
    claims += member.claims;
    jobs += member.jobs;
  }

  @Override
  public Queue queue() {
    return queue;
  }

  @Override
  public QuotaAmounts max() {
    return max;
  }

  /** As for a user, a percentage lets one instance in however small it comes out. */
  @Override
  public boolean admits(Resources use, Resources request) {
    return super.admits(use, request)
        || (quota().getPercent() != null && Resources.NONE.covers(use));
  }

  @Override
  public Reason reasonAtMax() {
    return Reason.USER_LIMIT;
  }
}
