package dev.berth.agent.supply;

import dev.berth.agent.node.AccountCache;
import dev.berth.agent.node.AccountShell;
import dev.berth.agent.node.LaunchFailure;
import dev.berth.agent.node.Linux;
import dev.berth.agent.node.Shell;
import dev.berth.avro.TaskFile;
import dev.berth.schemas.SetupException;
import dev.berth.schemas.spec.Specs;
import dev.berth.schemas.spec.TaskFiles;
import dev.berth.schemas.spec.Text;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.apache.commons.codec.digest.DigestUtils;

/** Puts a task's {@code files} in its directory. What comes by URL is kept under its digest. */
public final class FileSupply {
  /** A transfer that stands still for a minute has failed. No redirect leads to a local file. */
  private static final String CURL_OPTIONS =
      "-q --fail --silent --show-error --location --globoff --proto =http,https,file --proto-redir =http,https --connect-timeout 30 --speed-limit 1 --speed-time 60";

  private static final int ULIMIT_BLOCK_BYTES = 512;

  private final Optional<String> curl = Linux.find("curl");
  private final AccountCache cache;
  private final Path scratch;
  private final Room room;

  public FileSupply(AccountCache cache, Path scratch, Room room) {
    this.cache = cache;
    this.scratch = scratch;
    this.room = room;
  }

  public boolean canFetch() {
    return curl.isPresent();
  }

  /** Nobody else may be able to reach {@code directory} until this returns. */
  public void put(
      Map<String, TaskFile> files,
      Path directory,
      AccountShell shell,
      Map<String, String> variables,
      Consumer<String> progress)
      throws InterruptedException {
    FileTree tree = new FileTree(room);
    String subject = "";
    try {
      // In this order an archive comes before the files that are laid over it.
      for (Map.Entry<String, TaskFile> entry : new TreeMap<>(files).entrySet()) {
        TaskFile file = entry.getValue();
        subject = "the file " + Text.quote(entry.getKey());
        if (file.getUrl() != null || file.getUnpack()) {
          progress.accept((file.getUrl() != null ? "fetching " : "unpacking ") + subject);
        }
        Path own = Files.createTempFile(scratch, "file", "");
        try {
          if (file.getUrl() == null) {
            byte[] content = Specs.bytesOf(file.getContent());
            requireDigest(file, DigestUtils.sha256Hex(content), "in the job");
            Files.write(own, content);
          } else {
            fetch(file, own, shell, variables);
          }
          put(file, own, FileTree.resolve(directory, entry.getKey()), tree);
        } finally {
          Files.deleteIfExists(own);
        }
      }
      subject = "its files";
      tree.finish();
    } catch (IOException | LaunchFailure | InvalidPathException e) {
      throw LaunchFailure.ofJob(subject + ": " + SetupException.causeOf(e));
    }
  }

  private static void put(TaskFile file, Path source, Path target, FileTree tree)
      throws IOException, InterruptedException {
    if (file.getUnpack()) {
      new Archives(tree, target).unpack(source);
      return;
    }
    try (InputStream content = Files.newInputStream(source)) {
      tree.file(target, content, Files.size(source), file.getExecutable());
    }
  }

  /** Makes {@code own} a second name of the cached file, which no sweep can take away. */
  private void fetch(TaskFile file, Path own, AccountShell shell, Map<String, String> variables)
      throws IOException, InterruptedException {
    if (file.getSha256() == null || !file.getSha256().matches("[0-9a-f]{64}")) {
      throw LaunchFailure.ofJob("it has no digest");
    }
    cache.use(
        shell.user(),
        file.getSha256(),
        entry -> {
          if (Files.exists(entry)) {
            Files.delete(own);
            return Files.createLink(own, entry);
          }
          download(file, own, shell, variables);
          return Files.createLink(entry, own);
        });
  }

  private void download(TaskFile file, Path to, AccountShell shell, Map<String, String> variables)
      throws IOException, InterruptedException {
    String shown = TaskFiles.shownUrl(file.getUrl());
    // On stdin, since a URL may hold a password and everyone can see a program's arguments.
    // The kernel's limit holds also if the agent dies meanwhile.
    String script =
        "ulimit -c 0; ulimit -f %s 2>/dev/null\n%sprintf 'url = %%s\\n' %s | %s %s --config -"
            .formatted(
                room.maxBytes() / ULIMIT_BLOCK_BYTES + 1,
                AccountShell.proxies(variables),
                Shell.quote(file.getUrl()),
                Shell.quote(curl.orElseThrow(() -> LaunchFailure.ofJob("this node has no curl"))),
                CURL_OPTIONS);
    Runnable requireRoom = () -> room.require(to.toFile().length());
    try {
      shell.run(script, Path.of("/"), to, "cannot fetch " + shown, requireRoom);
    } catch (LaunchFailure failure) {
      requireRoom.run();
      throw failure;
    }
    requireRoom.run();
    String found;
    try (FileChannel bytes = FileChannel.open(to)) {
      found = DigestUtils.sha256Hex(Channels.newInputStream(bytes));
      bytes.force(true);
    }
    requireDigest(file, found, "at " + shown);
  }

  private static void requireDigest(TaskFile file, String found, String where) {
    if (file.getSha256() != null && !found.equals(file.getSha256())) {
      throw LaunchFailure.ofJob(
          "wrong digest: expected sha256 %s, found %s %s"
              .formatted(file.getSha256(), found, where));
    }
  }

  /** Drops what was last used before this time. */
  public void sweep(long beforeMs) throws IOException, InterruptedException {
    cache.sweep(beforeMs, (uid, entry) -> true);
  }
}
