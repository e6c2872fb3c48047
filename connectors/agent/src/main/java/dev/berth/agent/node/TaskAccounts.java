package dev.berth.agent.node;

import dev.berth.schemas.SetupException;
import dev.berth.schemas.spec.Text;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Chooses the Unix account in which a job's tasks run. */
public final class TaskAccounts {
  /** Linux keeps the ids below this one for the system. */
  private static final long FIRST_PERSON = 1_000;

  /** These are for systemd's temporary users and for nobody. */
  private static final long FIRST_RESERVED = 61_184;

  private static final long LAST_RESERVED = 65_535;

  private final @Nullable TaskUser usual;
  private final boolean bySubmitter;
  private final TaskUser.Caller caller;
  private final Set<TaskUser> admitted = ConcurrentHashMap.newKeySet();

  /** The first three arguments are those of the agent's settings. */
  public TaskAccounts(
      @Nullable String runAs,
      boolean runAsCaller,
      boolean runAsSubmitter,
      long agentUserId,
      Map<String, String> environment) {
    if (runAsSubmitter && agentUserId != 0) {
      throw new SetupException(
          "only root can run tasks as their submitters; start the agent as root, or leave out --run-as-submitter");
    }
    bySubmitter = runAsSubmitter;
    caller = TaskUser.Caller.of(agentUserId, environment);
    usual =
        runAsSubmitter && runAs == null
            ? null
            : TaskUser.of(runAs, runAsCaller, agentUserId, environment);
    if (runAsSubmitter && usual instanceof TaskUser.Caller) {
      throw new SetupException(
          "with --run-as root, a job that is not verified could enter every account; name a user that has no rights");
    }
  }

  /** The account of every job, or of those that are not verified. Null if they have none. */
  public @Nullable TaskUser usual() {
    return usual;
  }

  public boolean bySubmitter() {
    return bySubmitter;
  }

  /** Whether tasks run as someone other than the agent. */
  public boolean changesUser() {
    return !(usual instanceof TaskUser.Caller);
  }

  /** It may block. {@code attempts} is where the account must be able to reach its directory. */
  public TaskUser forJob(String user, boolean verified, Path attempts) {
    if (!bySubmitter || !verified) {
      if (usual == null) {
        throw LaunchFailure.ofJob(
            "this node runs only verified jobs; submit it through a gateway or an application's own topic");
      }
      return usual;
    }
    // A number would be looked up as an id, and a directory service may ignore case.
    TaskUser.Other account =
        TaskUser.Other.lookUp(user)
            .filter(found -> found.name().equals(user))
            .orElseThrow(
                () ->
                    LaunchFailure.ofJob(
                        "there is no account %s on this node".formatted(Text.quote(user))));
    if (!isPerson(account.uid()) || account.groupId() == 0) {
      throw LaunchFailure.ofJob(
          "%s is a system account on this node, and no task runs in one; submit the job as another user"
              .formatted(Text.quote(user)));
    }
    if (!admitted.contains(account)) {
      try {
        account.checkAccess(attempts);
      } catch (SetupException e) {
        throw LaunchFailure.ofJob(SetupException.causeOf(e));
      }
      admitted.add(account);
    }
    return account;
  }

  /** The account that has this id. It may block. */
  public TaskUser withId(long uid) {
    if (uid == caller.uid()) {
      return caller;
    }
    return usual != null && usual.uid() == uid
        ? usual
        : TaskUser.Other.lookUp(Long.toString(uid))
            .orElseThrow(() -> LaunchFailure.ofJob("its account has been removed from this node"));
  }

  /** Whose a process is, if that is an account of tasks and not the agent's own. It has no name. */
  public Optional<TaskUser.Other> ownerOf(long pid) {
    try {
      return changesUser()
          ? Optional.of(TaskUser.Other.owning(Path.of("/proc/" + pid)))
              .filter(
                  owner ->
                      (usual != null && usual.uid() == owner.uid())
                          || (bySubmitter && isPerson(owner.uid())))
          : Optional.empty();
    } catch (IOException gone) {
      return Optional.empty();
    }
  }

  private static boolean isPerson(long uid) {
    return uid >= FIRST_PERSON && (uid < FIRST_RESERVED || uid > LAST_RESERVED);
  }
}
