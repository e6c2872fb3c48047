package dev.berth.engine.state;

import dev.berth.avro.Reason;
import dev.berth.engine.resources.QuotaAmounts;
import dev.berth.engine.resources.Resources;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A user's account in one queue. It exists only while they have a live job there. */
public final class UserInQueue extends Account {
  final Queue queue;
  final String name;

  /** The same user in the parent queue, unless that is the root. */
  final @Nullable UserInQueue parent;

  /** What a job of this user in this queue is charged to. Such jobs share the list. */
  List<Account> accounts = List.of();

  /** Its groups that have a maximum in this queue or above. */
  List<GroupInQueue> groups = List.of();

  int activeJobs;

  UserInQueue(Queue queue, String name, @Nullable UserInQueue parent) {
    this.queue = queue;
    this.name = name;
    this.parent = parent;
  }

  /** Lists its accounts. The same user's in the parent queue must be listed already. */
  void listAccounts(List<String> groupNames) {
    List<GroupInQueue> own = queue.groupsNamed(groupNames);
    groups =
        parent == null
            ? own
            : own.isEmpty()
                ? parent.groups
                : Stream.concat(own.stream(), parent.groups.stream()).toList();
    List<Account> all = new ArrayList<>();
    for (UserInQueue user = this; user != null; user = user.parent) {
      all.add(user);
    }
    all.addAll(groups);
    for (Queue above = queue; above != null; above = above.parent) {
      all.add(above);
    }
    accounts = List.copyOf(all);
  }

  public List<GroupInQueue> groups() {
    return groups;
  }

  @Override
  public Queue queue() {
    return queue;
  }

  @Override
  public QuotaAmounts max() {
    return queue.userMax;
  }

  @Override
  public boolean admits(Resources use, Resources request) {
    return super.admits(use, request) || (queue.userMaxAllowsOne() && Resources.NONE.covers(use));
  }

  @Override
  public Reason reasonAtMax() {
    return Reason.USER_LIMIT;
  }
}
