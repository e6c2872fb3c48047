package dev.berth.agent.driver;

import dev.berth.agent.cgroup.Cgroup;
import dev.berth.agent.container.ContainerEngine;
import dev.berth.agent.container.Containers;
import dev.berth.agent.container.Images;
import dev.berth.agent.disk.AttemptFiles;
import dev.berth.agent.disk.AttemptRecord;
import dev.berth.agent.disk.DataDirectory;
import dev.berth.agent.disk.RecordedAttempt;
import dev.berth.agent.node.AccountCache;
import dev.berth.agent.node.AccountShell;
import dev.berth.agent.node.LaunchFailure;
import dev.berth.agent.node.Linux;
import dev.berth.agent.node.Shell;
import dev.berth.agent.node.TaskAccounts;
import dev.berth.agent.node.TaskUser;
import dev.berth.agent.supply.FileSupply;
import dev.berth.agent.supply.Room;
import dev.berth.agent.supply.Secrets;
import dev.berth.avro.Placement;
import dev.berth.avro.TaskSpec;
import dev.berth.schemas.SetupException;
import dev.berth.schemas.host.UnixAccount;
import dev.berth.schemas.spec.Abilities;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Makes all that a task needs before it starts, and takes it away again if it never does. */
final class TaskSetup {
  private static final Logger LOG = LoggerFactory.getLogger(TaskSetup.class);

  /** A health command's script, and whom it runs as. */
  record Check(TaskUser user, String script) {}

  private final DataDirectory data;
  private final TaskAccounts accounts;
  private final ShellScripts scripts;
  private final TaskGroups groups;
  private final FileSupply files;
  private final @Nullable Secrets secrets;
  private final @Nullable Containers containers;

  TaskSetup(
      DataDirectory data,
      TaskSettings settings,
      long minFreeBytes,
      TaskAccounts accounts,
      ShellScripts scripts,
      TaskGroups groups) {
    this.data = data;
    this.accounts = accounts;
    this.scripts = scripts;
    this.groups = groups;
    files =
        new FileSupply(
            new AccountCache(data.cache().resolve("files")),
            data.scratch(),
            new Room(settings.maxFilesBytes(), data.root(), minFreeBytes));
    secrets =
        settings.secrets() == null
            ? null
            : new Secrets(settings.secrets(), UnixAccount.own().uid());
    containers =
        ContainerEngine.find(settings.containerEngine(), data.homes())
            .map(
                engine ->
                    new Containers(
                        engine,
                        new Images(engine, new AccountCache(data.cache().resolve("images")))))
            .orElse(null);
  }

  List<String> abilities() {
    List<String> abilities = new ArrayList<>(Abilities.OF_COMMANDS);
    abilities.removeIf(
        ability ->
            switch (ability) {
              case Abilities.FETCH -> !files.canFetch();
              case Abilities.SECRETS -> secrets == null;
              case Abilities.IMAGE -> containers == null;
              default -> false;
            });
    abilities.addAll(groups.abilities());
    if (accounts.bySubmitter()) {
      abilities.add(Abilities.ACCOUNTS);
    }
    if (accounts.usual() == null) {
      abilities.add(Abilities.VERIFIED_ONLY);
    }
    return abilities;
  }

  @Nullable Cgroup groupFor(Placement placement) {
    Cgroup parent = groups.parent();
    boolean daemonRunsIt =
        placement.getTask() != null
            && placement.getTask().getImage() != null
            && containers != null
            && !containers.joinGroups();
    return parent == null || daemonRunsIt
        ? null
        : parent.child(Long.toString(placement.getAttemptId()));
  }

  void prepare(TaskLaunch launch, Consumer<String> progress)
      throws IOException, InterruptedException {
    RecordedAttempt attempt = launch.attempt();
    TaskSpec task = launch.task();
    TaskUser user =
        accounts.forJob(
            launch.placement().getUser(), launch.placement().getVerified(), data.attempts());
    AccountShell shell = shell(user);
    Map<String, String> variables = variables(launch, shell);
    attempt.files().createWork(task.getInput());
    if (!task.getFiles().isEmpty()) {
      files.put(task.getFiles(), attempt.files().work(), shell, variables, progress);
    }
    attempt.files().handOver(user);
    String script;
    if (task.getImage() == null) {
      script = scripts.startScript(launch, user, variables);
    } else {
      progress.accept("getting the image " + task.getImage());
      script =
          scripts.containerScript(
              launch,
              user,
              containers()
                  .create(attempt, task, variables, groups.limits(attempt.record()), shell));
    }
    attempt.files().writeStartScript(script);
    Cgroup group = TaskGroups.of(attempt.record());
    if (group != null) {
      groups.create(group, attempt.record());
    }
  }

  /** It runs in the account that the task does, whatever the agent's settings have become. */
  Check check(TaskLaunch launch, String command, String mark)
      throws IOException, InterruptedException {
    TaskUser user = accounts.withId(TaskUser.Other.owning(launch.attempt().files().work()).uid());
    if (launch.attempt().record().container()) {
      return new Check(
          user,
          "exec "
              + Shell.quote(containers().check(launch.attempt(), command, user))
              + " </dev/null\n");
    }
    Map<String, String> variables = variables(launch, shell(user));
    variables.put(AttemptRecord.MARK, mark);
    return new Check(user, scripts.checkScript(launch, command, variables));
  }

  private Map<String, String> variables(TaskLaunch launch, AccountShell shell)
      throws InterruptedException {
    Map<String, String> variables = new TreeMap<>(launch.environment());
    if (launch.task().getImage() == null) {
      shell.user().environment().forEach(variables::putIfAbsent);
    }
    if (!launch.task().getSecrets().isEmpty()) {
      if (secrets == null) {
        throw LaunchFailure.ofJob("this node has no secrets; start its agent with --secrets DIR");
      }
      variables.putAll(secrets.read(launch.task().getSecrets(), shell));
    }
    return variables;
  }

  /** Whether its container ran in a group that the engine made and has removed again. */
  boolean hadSubgroup(RecordedAttempt attempt) {
    try {
      return attempt.record().container()
          && containers != null
          && containers.makesSubgroup(TaskUser.Other.owning(attempt.files().work()).uid());
    } catch (IOException gone) {
      return false;
    }
  }

  /** Kills and removes its container, if it has one. */
  void removeContainer(AttemptFiles attempt) {
    if (Files.exists(attempt.removal())) {
      try {
        Linux.output(
            Linux.bare(List.of(Linux.SHELL, attempt.removal().toString()))
                .directory(new File("/"))
                .redirectErrorStream(true));
        Files.deleteIfExists(attempt.removal());
      } catch (IOException e) {
        LOG.warn(
            "cannot remove the container of attempt {}: {}",
            attempt.attemptId(),
            SetupException.causeOf(e));
      }
    }
  }

  void discard(RecordedAttempt attempt) {
    removeContainer(attempt.files());
    Cgroup group = TaskGroups.of(attempt.record());
    if (group != null) {
      group.remove();
    }
    if (attempt.files().readStatus().started() == null) {
      attempt.files().removeWork();
    }
  }

  /** Drops the downloads and images that were last used before this time. */
  void sweep(long beforeMs) throws IOException, InterruptedException {
    files.sweep(beforeMs);
    if (containers != null) {
      containers.images().sweep(beforeMs, uid -> shell(accounts.withId(uid)));
    }
  }

  private AccountShell shell(TaskUser user) {
    return new AccountShell(user, data.scratch());
  }

  private Containers containers() {
    if (containers == null) {
      throw LaunchFailure.ofJob("this node has no container engine");
    }
    return containers;
  }
}
