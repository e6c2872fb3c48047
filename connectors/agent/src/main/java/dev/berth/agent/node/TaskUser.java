package dev.berth.agent.node;

import dev.berth.schemas.SetupException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Whom tasks run as. Only a user other than the agent's own is kept away from its records. */
public sealed interface TaskUser {

  /** The words that run a command as this user. */
  List<String> prefix();

  long uid();

  /** Its login name, or its id if it has none. It may block. */
  String name();

  /** HOME and its kin. */
  Map<String, String> environment();

  /** With no name it is the agent's own user, which may be root only if {@code rootToo}. */
  static TaskUser of(
      @Nullable String name, boolean rootToo, long agentUserId, Map<String, String> environment) {
    if (name == null) {
      if (agentUserId == 0 && !rootToo) {
        throw new SetupException(
            "the agent is running as root, and so would every task; name a user for them with"
                + " --run-as USER");
      }
      return Caller.of(agentUserId, environment);
    }
    Other user =
        Other.lookUp(name)
            .orElseThrow(
                () ->
                    new SetupException(
                        "there is no user \"%s\" on this host; create it, or name another with --run-as"
                            .formatted(name)));
    if (user.uid() == agentUserId) {
      return Caller.of(agentUserId, environment);
    }
    if (agentUserId != 0) {
      throw new SetupException(
          "only root can run tasks as %s; start the agent as root, or leave out --run-as"
              .formatted(name));
    }
    return user;
  }

  /** The agent's own user. */
  record Caller(long uid, Map<String, String> environment) implements TaskUser {
    static Caller of(long uid, Map<String, String> agentEnvironment) {
      Map<String, String> environment = new HashMap<>(agentEnvironment);
      environment.keySet().retainAll(List.of("HOME", "USER", "LOGNAME", "TMPDIR"));
      return new Caller(uid, environment);
    }

    @Override
    public String name() {
      return Other.lookUp(Long.toString(uid)).map(Other::name).orElse(Long.toString(uid));
    }

    @Override
    public List<String> prefix() {
      return List.of();
    }
  }

  /** The user of {@code --run-as}, or a job's submitter. */
  record Other(String name, int userId, int groupId, String home) implements TaskUser {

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

    /** By name or by id. */
    static Optional<Other> lookUp(String name) {
      String[] entry =
          Linux.run(List.of(Linux.require("getent", "the C library's tools"), "--", "passwd", name))
              .orElse("")
              .split(":", -1);
      return entry.length < 7
          ? Optional.empty()
          : Optional.of(
              new Other(
                  entry[0],
                  Integer.parseUnsignedInt(entry[2]),
                  Integer.parseUnsignedInt(entry[3]),
                  entry[5]));
    }

    /** The owner of a file, with no name and no home. */
    public static Other owning(Path file) throws IOException {
      Map<String, Object> ids = Files.readAttributes(file, "unix:uid,gid");
      return new Other(
          "",
          (int) Objects.requireNonNull(ids.get("uid")),
          (int) Objects.requireNonNull(ids.get("gid")),
          "/");
    }

    @Override
    public long uid() {
      return Integer.toUnsignedLong(userId);
    }

    @Override
    public List<String> prefix() {
      return prefix("--init-groups");
    }

    private List<String> prefix(String groups) {
      return List.of(
          Linux.require("setpriv", "util-linux"),
          "--reuid=" + Integer.toUnsignedString(userId),
          "--regid=" + Integer.toUnsignedString(groupId),
          groups);
    }

    @Override
    public Map<String, String> environment() {
      return Map.of("HOME", home, "USER", name, "LOGNAME", name);
    }

    /**
     * What grep finds as this user. In a default container even root may not read the environment
     * or the memory map of another user's process.
     */
    public String grep(List<String> arguments) {
      List<String> command = new ArrayList<>(prefix("--clear-groups"));
      command.addAll(List.of(Linux.SHELL, "-c", "grep -as \"$@\"; :", "sh"));
      command.addAll(arguments);
      return Linux.run(command).orElse("");
    }

    public void give(Path path) throws IOException {
      Files.setAttribute(path, "unix:uid", userId, LinkOption.NOFOLLOW_LINKS);
      Files.setAttribute(path, "unix:gid", groupId, LinkOption.NOFOLLOW_LINKS);
    }

    /** Tasks must be able to reach their directories, and unable to replace them. */
    public void checkAccess(Path attempts) {
      List<String> command = new ArrayList<>(prefix());
      command.addAll(List.of(Linux.SHELL, "-c", FIND_WRITABLE, "sh", attempts.toString()));
      String writable =
          Linux.run(command)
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
