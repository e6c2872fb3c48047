package dev.berth.agent;

import dev.berth.schemas.SetupException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Whom tasks run as. Only a user other than the agent's own is kept away from its records. */
sealed interface TaskUser {

  /** The words that run a command as this user. */
  List<String> prefix();

  /** HOME and its kin. */
  Map<String, String> environment();

  static TaskUser of(AgentSettings settings, int agentUserId, Map<String, String> environment) {
    String name = settings.runAs();
    if (name == null) {
      if (agentUserId == 0 && !settings.runAsCaller()) {
        throw new SetupException(
            "the agent is running as root, and so would every task; name a user for them with"
                + " --run-as USER");
      }
      return Caller.from(environment);
    }
    Other user = Other.lookUp(name);
    if (user.userId() == agentUserId) {
      return Caller.from(environment);
    }
    if (agentUserId != 0) {
      throw new SetupException(
          "only root can run tasks as %s; start the agent as root, or leave out --run-as"
              .formatted(name));
    }
    return user;
  }

  /** The agent's own user. */
  record Caller(Map<String, String> environment) implements TaskUser {
    private static Caller from(Map<String, String> agentEnvironment) {
      Map<String, String> environment = new HashMap<>(agentEnvironment);
      environment.keySet().retainAll(List.of("HOME", "USER", "LOGNAME", "TMPDIR"));
      return new Caller(environment);
    }

    @Override
    public List<String> prefix() {
      return List.of();
    }
  }

  /** The user of {@code --run-as}. */
  record Other(String name, int userId, int groupId, String home, String setpriv)
      implements TaskUser {

    /** Prints the first directory from $1 upwards in which this user could swap the records. */
    private static final String FIND_WRITABLE =
        """
        cd -P -- "$1" || exit
        while :; do
          if [ -O . ] || { [ -w . ] && ! [ -k . ]; }; then echo "$PWD"; exit; fi
          [ "$PWD" = / ] && exit
          cd -P ..
        done
        """;

    private static Other lookUp(String name) {
      String[] entry =
          Host.run(List.of(Host.require("getent", "the C library's tools"), "--", "passwd", name))
              .orElse("")
              .split(":", -1);
      if (entry.length < 7) {
        throw new SetupException(
            "there is no user \"%s\" on this host; create it, or name another with --run-as"
                .formatted(name));
      }
      return new Other(
          entry[0],
          Integer.parseUnsignedInt(entry[2]),
          Integer.parseUnsignedInt(entry[3]),
          entry[5],
          Host.require("setpriv", "util-linux"));
    }

    @Override
    public List<String> prefix() {
      return List.of(
          setpriv,
          "--reuid=" + Integer.toUnsignedString(userId),
          "--regid=" + Integer.toUnsignedString(groupId),
          "--init-groups");
    }

    @Override
    public Map<String, String> environment() {
      return Map.of("HOME", home, "USER", name, "LOGNAME", name);
    }

    void give(Path path) throws IOException {
      Files.setAttribute(path, "unix:uid", userId, LinkOption.NOFOLLOW_LINKS);
      Files.setAttribute(path, "unix:gid", groupId, LinkOption.NOFOLLOW_LINKS);
    }

    /** Tasks must be able to reach their directories, and unable to replace them. */
    void checkAccess(Path attempts) {
      List<String> command = new ArrayList<>(prefix());
      command.addAll(List.of(Host.SHELL, "-c", FIND_WRITABLE, "sh", attempts.toString()));
      String writable =
          Host.run(command)
              .orElseThrow(
                  () ->
                      new SetupException(
                          "tasks running as %s cannot reach %s; let them enter it and its parents (chmod o+x), or choose another data directory"
                              .formatted(name, attempts)));
      if (!writable.isEmpty()) {
        throw new SetupException(
            "tasks running as %s could forge the agent's records, as they may write to %s; choose a data directory that only root controls"
                .formatted(name, writable));
      }
    }
  }
}
