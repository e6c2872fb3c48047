package dev.berth.agent;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.berth.schemas.SetupException;
import dev.berth.schemas.host.PrivateFiles;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/**
 * The node's memory, held by one agent at a time.
 *
 * <pre>
 * lock          held while an agent runs
 * node.json     see {@link Identity}
 * anchor        empty and never touched again, so that it shows where the directory lives
 * closed        see {@link ClosedMark}
 * lease         see {@link Lease}
 * attempts/ID/  see {@link AttemptFiles}
 * </pre>
 */
final class DataDirectory implements AutoCloseable {
  static final String ATTEMPT_ID = "0|[1-9][0-9]{0,17}";

  private static final Set<String> OWN_NAMES =
      Set.of(
          "lock",
          "node.json",
          "node.json.new",
          "anchor",
          "closed",
          "lease",
          "attempts",
          "lost+found");

  /** Closing any channel to a file drops this process's lock on it, so none is opened twice. */
  private static final Set<Path> HELD = ConcurrentHashMap.newKeySet();

  private final Path root;
  private final FileChannel lock;
  private final TaskUser user;
  private final Identity identity;

  private DataDirectory(
      Path root, FileChannel lock, TaskUser user, AgentSettings settings, String node)
      throws IOException {
    this.root = root;
    this.lock = lock;
    this.user = user;
    if (lock.tryLock() == null) {
      throw inUse(root);
    }
    Files.createDirectories(attempts());
    keepPrivate();
    if (user instanceof TaskUser.Other other) {
      other.checkAccess(attempts());
    }
    this.identity = nextIdentity(settings, node);
    Path draft = PrivateFiles.file(root.resolve("node.json.new"));
    Files.writeString(draft, VersionedJson.write(identity));
    force(draft);
    Files.move(draft, root.resolve("node.json"), StandardCopyOption.ATOMIC_MOVE);
    force(root);
  }

  static DataDirectory open(AgentSettings settings, String node, TaskUser user) throws IOException {
    Path path = settings.dataDir();
    if (!Files.isDirectory(path)) {
      Files.createDirectories(path);
    }
    Path root = path.toRealPath();
    if (!HELD.add(root)) {
      throw inUse(root);
    }
    FileChannel lock = null;
    try {
      lock = FileChannel.open(root.resolve("lock"), Set.of(CREATE, WRITE), AttemptFiles.PRIVATE);
      return new DataDirectory(root, lock, user, settings, node);
    } catch (IOException | RuntimeException e) {
      if (lock != null) {
        lock.close();
      }
      HELD.remove(root);
      throw e;
    }
  }

  private static SetupException inUse(Path root) {
    return new SetupException(
        "another agent is using %s; stop it, or choose another data directory".formatted(root));
  }

  /** Tasks of another user may pass through to their own files, and list nothing on the way. */
  private void keepPrivate() throws IOException {
    boolean passable = user instanceof TaskUser.Other;
    Set<PosixFilePermission> rights =
        passable ? AttemptFiles.PASSABLE : PosixFilePermissions.fromString("rwx------");
    Files.setPosixFilePermissions(attempts(), rights);
    // A directory that serves others too is not ours to close, and what we put in it is private.
    try (Stream<Path> entries = Files.list(root)) {
      if (Files.getOwner(root).equals(Files.getOwner(root.resolve("lock")))
          && entries.allMatch(entry -> OWN_NAMES.contains(entry.getFileName().toString()))) {
        Files.setPosixFilePermissions(root, rights);
      }
    }
    if (passable) {
      for (AttemptFiles files : list()) {
        files.restrictStatus();
      }
    }
  }

  /**
   * A directory that is found in a new place may be a copy, whose original is in use. So it leaves
   * the processes in its records alone, and becomes an incarnation that succeeds the old one.
   */
  private Identity nextIdentity(AgentSettings settings, String node) throws IOException {
    Path file = root.resolve("node.json");
    Identity last = VersionedJson.read(file, Identity.class);
    if (last == null && Files.exists(file)) {
      throw new SetupException(
          "%s is damaged; remove it, and the node joins again with its tasks counted as lost"
              .formatted(file));
    }
    String pool = settings.pool();
    String place = place();
    List<AttemptFiles> open = list().stream().filter(one -> !one.readStatus().closed()).toList();
    boolean moved =
        switch (Supervisors.find(open, attempts(), Host.bootId())) {
          case HERE -> false;
          case ELSEWHERE -> true;
          case NOWHERE -> last != null && last.place() != null && !place.equals(last.place());
        };
    boolean renamed = last != null && !(pool.equals(last.pool()) && node.equals(last.node()));
    if (moved) {
      open.forEach(files -> files.note(renamed ? "closed" : "inherited"));
    } else if (last != null && renamed && !open.isEmpty()) {
      // A slip in a flag must not stop a node's tasks.
      throw new SetupException(
          "%s has tasks of node %s in pool %s, not of %s in %s; use those names, or another data directory"
              .formatted(root, last.node(), last.pool(), node, pool));
    }
    if (last == null || renamed) {
      return Identity.fresh(pool, node, null, place);
    }
    if (!moved || settings.besideKafka()) {
      return last.restartedIn(place);
    }
    Agent.LOG.info(
        "{} is a copy, or the machine has restarted; this agent takes over node {} once the last one is silent",
        root,
        node);
    return Identity.fresh(pool, node, last.incarnation(), place);
  }

  /**
   * No copy keeps a file's inode and change time, and a copy of the whole disk has to be booted.
   */
  private String place() throws IOException {
    Path anchor = root.resolve("anchor");
    if (!Files.exists(anchor)) {
      Files.createFile(anchor, AttemptFiles.PRIVATE);
    }
    Map<String, Object> facts = Files.readAttributes(anchor, "unix:dev,ino,ctime");
    return "%s %s %s %s"
        .formatted(Host.bootId(), facts.get("dev"), facts.get("ino"), facts.get("ctime"));
  }

  Identity identity() {
    return identity;
  }

  Path attempts() {
    return root.resolve("attempts");
  }

  Path lease() {
    return root.resolve("lease");
  }

  Path closedMark() {
    return root.resolve("closed");
  }

  AttemptFiles files(long attemptId) {
    return new AttemptFiles(attemptId, attempts().resolve(String.valueOf(attemptId)), user);
  }

  /** Every attempt that has a directory, oldest first. */
  List<AttemptFiles> list() throws IOException {
    try (Stream<Path> entries = Files.list(attempts())) {
      return entries
          .map(entry -> entry.getFileName().toString())
          .filter(name -> name.matches(ATTEMPT_ID))
          .map(name -> files(Long.parseLong(name)))
          .sorted(Comparator.comparingLong(AttemptFiles::attemptId))
          .toList();
    }
  }

  /** Makes all new attempts' directories outlast a power cut, with one write to the disk. */
  void forceAttempts() throws IOException {
    force(attempts());
  }

  long freeBytes() {
    return root.toFile().getUsableSpace();
  }

  private static void force(Path path) throws IOException {
    try (FileChannel channel = FileChannel.open(path, READ)) {
      channel.force(true);
    }
  }

  @Override
  public void close() throws IOException {
    lock.close();
    HELD.remove(root);
  }
}
