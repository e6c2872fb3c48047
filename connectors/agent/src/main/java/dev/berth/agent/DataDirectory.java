package dev.berth.agent;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.berth.schemas.SetupException;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/**
 * The node's memory, held by one agent at a time.
 *
 * <pre>
 * lock          held while an agent runs
 * node.json     whose directory this is
 * lease         see {@link Lease}
 * attempts/ID/  see {@link AttemptFiles}
 * </pre>
 */
final class DataDirectory implements AutoCloseable {
  static final String ATTEMPT_ID = "0|[1-9][0-9]{0,17}";

  /** Closing any channel to a file drops this process's lock on it, so none is opened twice. */
  private static final Set<Path> HELD = ConcurrentHashMap.newKeySet();

  /**
   * The content of node.json.
   *
   * @param starts how many agents have run here, which keeps heartbeats' numbers rising
   */
  record Identity(int version, String pool, String node, String incarnation, long starts) {}

  private final Path root;
  private final FileChannel lock;
  private final TaskUser user;
  private final Identity identity;

  private DataDirectory(Path root, FileChannel lock, TaskUser user, String pool, String node)
      throws IOException {
    this.root = root;
    this.lock = lock;
    this.user = user;
    if (lock.tryLock() == null) {
      throw inUse(root);
    }
    Files.createDirectories(attempts());
    Files.setPosixFilePermissions(attempts(), AttemptFiles.PASSABLE);
    if (user instanceof TaskUser.Other other) {
      other.checkAccess(attempts());
    }
    this.identity = nextIdentity(pool, node);
    Path draft = root.resolve("node.json.new");
    Files.writeString(draft, VersionedJson.write(identity));
    Files.setPosixFilePermissions(draft, PosixFilePermissions.fromString("rw-r--r--"));
    force(draft);
    Files.move(draft, root.resolve("node.json"), StandardCopyOption.ATOMIC_MOVE);
    force(root);
  }

  static DataDirectory open(Path path, String pool, String node, TaskUser user) throws IOException {
    if (!Files.isDirectory(path)) {
      Files.setPosixFilePermissions(Files.createDirectories(path), AttemptFiles.PASSABLE);
    }
    Path root = path.toRealPath();
    if (!HELD.add(root)) {
      throw inUse(root);
    }
    FileChannel lock = null;
    try {
      lock = FileChannel.open(root.resolve("lock"), Set.of(CREATE, WRITE), AttemptFiles.PRIVATE);
      return new DataDirectory(root, lock, user, pool, node);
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

  private Identity nextIdentity(String pool, String node) throws IOException {
    Path file = root.resolve("node.json");
    Identity last = VersionedJson.read(file, Identity.class);
    if (last == null && Files.exists(file)) {
      throw new SetupException(
          "%s is damaged; remove it, and the node joins again with its tasks counted as lost"
              .formatted(file));
    }
    if (last != null && pool.equals(last.pool()) && node.equals(last.node())) {
      return new Identity(VersionedJson.VERSION, pool, node, last.incarnation(), last.starts() + 1);
    }
    // A slip in a flag must not stop a node's tasks.
    if (last != null && list().stream().anyMatch(files -> !files.readStatus().closed())) {
      throw new SetupException(
          "%s has tasks of node %s in pool %s, not of %s in %s; use those names, or another data directory"
              .formatted(root, last.node(), last.pool(), node, pool));
    }
    String incarnation = UUID.randomUUID().toString();
    return new Identity(VersionedJson.VERSION, pool, node, incarnation, 1);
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
