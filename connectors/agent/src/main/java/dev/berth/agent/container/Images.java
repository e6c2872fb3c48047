package dev.berth.agent.container;

import dev.berth.agent.node.AccountCache;
import dev.berth.agent.node.AccountShell;
import dev.berth.agent.node.LaunchFailure;
import dev.berth.agent.node.Shell;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.codec.digest.DigestUtils;

/**
 * Brings images into an account's store, and removes those that it brought once they go unused. The
 * cache's entry for each has the image's id, and on a second line what to remove, if anything.
 */
public final class Images {
  private static final Pattern ARCHIVE = Pattern.compile("(?:oci|docker)-archive:(.+)");

  /**
   * @param workdir empty if the image names none
   */
  record Image(String id, String workdir) {}

  private final ContainerEngine engine;
  private final AccountCache cache;

  public Images(ContainerEngine engine, AccountCache cache) {
    this.engine = engine;
    this.cache = cache;
  }

  /**
   * A name that the store has is not pulled again. An archive is read again once it has changed.
   */
  Image obtain(String name, AccountShell shell, Map<String, String> variables)
      throws IOException, InterruptedException {
    String failure = "cannot get the image " + name;
    Matcher archive = ARCHIVE.matcher(name);
    String version =
        archive.matches()
            ? shell.run(
                "head -c 1 %1$s >/dev/null && stat -L -c '%%i %%s %%y' %1$s"
                    .formatted(Shell.quote(archive.group(1))),
                failure)
            : "";
    return cache.use(
        shell.user(),
        DigestUtils.sha256Hex(name + " " + version),
        entry -> {
          Optional<Image> stored =
              !archive.matches()
                  ? inspect(name, shell)
                  : Files.exists(entry)
                      ? inspect(Files.readString(entry).split("\n", 2)[0], shell)
                      : Optional.empty();
          if (stored.isPresent()) {
            return stored.get();
          }
          String before =
              shell.run(
                  Shell.quote(engine.command(shell.user(), "images", "-aq", "--no-trunc")),
                  failure);
          List<String> pull =
              archive.matches() && !engine.isPodman()
                  ? engine.command(shell.user(), "load", "-q", "-i", archive.group(1))
                  : engine.command(shell.user(), "pull", "-q", "--", name);
          String answer =
              shell.run(AccountShell.proxies(variables) + "exec " + Shell.quote(pull), failure);
          // Each engine's last word names what it has stored.
          Image image =
              inspect(answer.replaceFirst("(?s).*\\s", ""), shell)
                  .orElseThrow(
                      () ->
                          LaunchFailure.ofJob(failure + ": the container engine did not store it"));
          // An archive may hold an image that the account built itself.
          String brought =
              !archive.matches() ? name : before.contains(image.id()) ? "" : image.id();
          Files.writeString(entry, image.id() + "\n" + brought);
          return image;
        });
  }

  private Optional<Image> inspect(String name, AccountShell shell)
      throws IOException, InterruptedException {
    List<String> inspect =
        engine.command(
            shell.user(),
            "image",
            "inspect",
            "--format",
            "{{.Id}} {{.Config.WorkingDir}}",
            "--",
            name);
    String[] facts =
        (shell.run(Shell.quote(inspect) + " || :", "cannot run the container engine") + " ")
            .split(" ", 2);
    return facts[0].isEmpty()
        ? Optional.empty()
        : Optional.of(new Image(facts[0], facts[1].strip()));
  }

  /**
   * Removes what was last used before this time. The engine keeps an image that has a container.
   */
  public void sweep(long beforeMs, LongFunction<AccountShell> shells)
      throws IOException, InterruptedException {
    cache.sweep(
        beforeMs,
        (uid, entry) -> {
          String brought = Files.readString(entry).lines().skip(1).findFirst().orElse("");
          if (brought.isEmpty()) {
            return true;
          }
          try {
            AccountShell shell = shells.apply(uid);
            shell.run(
                Shell.quote(engine.command(shell.user(), "rmi", "--", brought)) + " || :",
                "cannot run the container engine");
            return inspect(brought, shell).isEmpty();
          } catch (LaunchFailure accountIsGone) {
            return true;
          }
        });
  }
}
