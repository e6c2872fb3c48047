package dev.berth.agent.disk;

import static java.nio.file.StandardOpenOption.READ;

import dev.berth.agent.node.Linux;
import dev.berth.agent.node.ProcessStat;
import dev.berth.agent.node.TaskAccounts;
import dev.berth.agent.node.TaskUser;
import dev.berth.avro.Outcome;
import dev.berth.schemas.SetupException;
import dev.berth.schemas.host.DirectoryLock;
import dev.berth.schemas.host.PrivateFiles;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The node's memory, held by one agent at a time.
 *
 * <pre>
 * lock          held while an agent runs
 * node.json     see {@link NodeIdentity}
 * anchor        empty and never touched again, so that it shows where the directory lives
 * closed        see {@link HighestAttempt}
 * lease         see {@link LeaseFile}
 * attempts/ID/  see {@link AttemptFiles}
 * cache/        downloads, and a note of each image that the agent has pulled
 * homes/UID/    for the images of an account that has no home of its own
 * </pre>
 */
public final class DataDirectory implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(DataDirectory.class);
  private static final String ATTEMPT_ID = "0|[1-9][0-9]{0,17}";

  private static final Set<String> OWN_NAMES =
      Set.of(
          "lock",
          "node.json",
          "node.json.new",
          "anchor",
          "closed",
          "lease",
          "attempts",
          "cache",
          "homes",
          "lost+found");

  private final Path root;
  private final DirectoryLock lock;
  private final AtomicLong created = new AtomicLong();
  private final List<Object> inodes;
  private long forced;
  private NodeIdentity identity;

  /** With {@code besideKafka}, a copy keeps the incarnation, as its Kafka is a copy too. */
  public static DataDirectory open(
      Path path, String pool, String node, TaskAccounts accounts, boolean besideKafka)
      throws IOException {
    Path root = (Files.isDirectory(path) ? path : Files.createDirectories(path)).toRealPath();
    DirectoryLock lock =
        DirectoryLock.tryTake(root, "lock")
            .orElseThrow(
                () ->
                    new SetupException(
                        "another agent is using %s; stop it, or choose another data directory"
                            .formatted(root)));
    try {
      return new DataDirectory(root, lock, pool, node, accounts, besideKafka);
    } catch (IOException | RuntimeException e) {
      lock.close();
      throw e;
    }
  }

  private DataDirectory(
      Path root,
      DirectoryLock lock,
      String pool,
      String node,
      TaskAccounts accounts,
      boolean besideKafka)
      throws IOException {
    this.root = root;
    this.lock = lock;
    Files.createDirectories(attempts());
    keepPrivate(accounts.changesUser());
    if (accounts.usual() instanceof TaskUser.Other other) {
      other.checkAccess(attempts());
    }
    identity = save(nextIdentity(pool, node, besideKafka));
    PrivateFiles.file(lease());
    PrivateFiles.directory(cache());
    try (Stream<Path> left = Files.list(PrivateFiles.directory(scratch()))) {
      for (Path file : left.toList()) {
        Files.delete(file);
      }
    }
    inodes = inodes();
  }

  private NodeIdentity save(NodeIdentity next) throws IOException {
    Path draft = PrivateFiles.file(root.resolve("node.json.new"));
    Files.writeString(draft, VersionedJson.write(next));
    force(draft);
    Files.move(draft, root.resolve("node.json"), StandardCopyOption.ATOMIC_MOVE);
    force(root);
    return next;
  }

  /**
   * Notes where heartbeats will go. Those to another installation would renew the lease of tasks
   * that their own scheduler is about to replace, so these are marked to be stopped.
   */
  public void join(String installation) throws IOException {
    if (installation.equals(identity.installation())) {
      return;
    }
    AttemptOutcome cause =
        new AttemptOutcome(Outcome.LOST, "its agent was given another Kafka or prefix");
    for (RecordedAttempt attempt : open()) {
      if (identity.installation() != null
          && attempt.record().disconnectAfterMs() != null
          && attempt.hasStarted()) {
        attempt.noteStop(cause, Linux.uptimeMs() + attempt.record().stopGraceMs());
      }
    }
    identity = save(identity.joined(installation));
  }

  /** Tasks of another user may pass through to their own files, and list nothing on the way. */
  private void keepPrivate(boolean passable) throws IOException {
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
  private NodeIdentity nextIdentity(String pool, String node, boolean besideKafka)
      throws IOException {
    Path file = root.resolve("node.json");
    NodeIdentity last = VersionedJson.read(file, NodeIdentity.class);
    if (last == null && Files.exists(file)) {
      throw new SetupException(
          "%s is damaged; remove it, and the node joins again with its tasks counted as lost"
              .formatted(file));
    }
    String place = place();
    List<RecordedAttempt> open = open();
    boolean moved =
        supervisorsWorkElsewhere(open)
            .orElse(last != null && last.place() != null && !place.equals(last.place()));
    boolean renamed = last != null && !(pool.equals(last.pool()) && node.equals(last.node()));
    if (moved) {
      open.forEach(attempt -> attempt.note(renamed ? "closed" : "inherited"));
    } else if (last != null && renamed && !open.isEmpty()) {
      // A slip in a flag must not stop a node's tasks.
      throw new SetupException(
          "%s has tasks of node %s in pool %s, not of %s in %s; use those names, or another data directory"
              .formatted(root, last.node(), last.pool(), node, pool));
    }
    if (last == null || renamed) {
      return NodeIdentity.fresh(pool, node, null, place);
    }
    if (!moved || besideKafka) {
      return last.restartedIn(place);
    }
    LOG.info(
        "{} is a copy, or the machine has restarted; this agent takes over node {} once the last one is silent",
        root,
        node);
    return NodeIdentity.fresh(pool, node, last.incarnation(), place);
  }

  /**
   * Empty if none lives. Each works in the directory of attempts that it was launched from,
   * whatever has become of that directory's name.
   */
  private Optional<Boolean> supervisorsWorkElsewhere(List<RecordedAttempt> open) {
    for (RecordedAttempt attempt : open) {
      AttemptStatus.Started started = attempt.status().started();
      if (started != null && attempt.isLocal() && started.supervisorLives()) {
        try {
          Path directory = ProcessStat.workingDirectory(started.supervisorPid());
          return Optional.of(!Files.isSameFile(directory, attempts()));
        } catch (IOException e) {
          LOG.debug("a supervisor has just gone, or is another user's", e);
        }
      }
    }
    return Optional.empty();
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
        .formatted(Linux.bootId(), facts.get("dev"), facts.get("ino"), facts.get("ctime"));
  }

  public NodeIdentity identity() {
    return identity;
  }

  public Path attempts() {
    return root.resolve("attempts");
  }

  public Path cache() {
    return root.resolve("cache");
  }

  /** For files that no later agent needs. */
  public Path scratch() {
    return cache().resolve("scratch");
  }

  public Path homes() {
    return root.resolve("homes");
  }

  public Path lease() {
    return root.resolve("lease");
  }

  public Path highestAttempt() {
    return root.resolve("closed");
  }

  public AttemptFiles files(long attemptId) {
    return new AttemptFiles(attemptId, attempts().resolve(String.valueOf(attemptId)));
  }

  /** Every attempt that has a directory, oldest first. */
  public List<AttemptFiles> list() throws IOException {
    try (Stream<Path> entries = Files.list(attempts())) {
      return entries
          .map(entry -> entry.getFileName().toString())
          .filter(name -> name.matches(ATTEMPT_ID))
          .map(name -> files(Long.parseLong(name)))
          .sorted(Comparator.comparingLong(AttemptFiles::attemptId))
          .toList();
    }
  }

  /** The attempts that are not closed. It refuses them all if one is of a newer format. */
  public List<RecordedAttempt> open() throws IOException {
    List<RecordedAttempt> open = new ArrayList<>();
    for (AttemptFiles files : list()) {
      if (!files.readStatus().closed()) {
        open.add(RecordedAttempt.read(files));
      }
    }
    return open;
  }

  /** Makes new attempts' directories outlast a power cut. Threads that wait share one write. */
  public void forceAttempts() throws IOException {
    long ticket = created.incrementAndGet();
    synchronized (this) {
      if (forced < ticket) {
        long covered = created.get();
        force(attempts());
        forced = covered;
      }
    }
  }

  /** Fails unless a file can be made among the attempts, and brought to the disk. */
  public void tryWriting() throws IOException {
    Path probe = attempts().resolve("probe");
    try {
      force(Files.writeString(PrivateFiles.file(probe), "probe\n"));
    } finally {
      Files.deleteIfExists(probe);
    }
  }

  /**
   * Whether the files that the launcher and the supervisors hold on to are still in their place.
   */
  public boolean isIntact() {
    try {
      return inodes.equals(inodes());
    } catch (IOException e) {
      return false;
    }
  }

  private List<Object> inodes() throws IOException {
    return List.of(
        Files.getAttribute(attempts(), "unix:ino"), Files.getAttribute(lease(), "unix:ino"));
  }

  public Path root() {
    return root;
  }

  public long freeBytes() {
    return root.toFile().getUsableSpace();
  }

  private static void force(Path path) throws IOException {
    try (FileChannel channel = FileChannel.open(path, READ)) {
      channel.force(true);
    }
  }

  @Override
  public void close() {
    lock.close();
  }
}
