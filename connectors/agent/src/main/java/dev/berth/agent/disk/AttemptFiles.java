package dev.berth.agent.disk;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.DSYNC;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.berth.agent.node.Linux;
import dev.berth.agent.node.TaskUser;
import dev.berth.schemas.host.PrivateFiles;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One attempt's directory. That it exists is the record that the attempt must not be launched
 * again, so nothing in it has to reach the disk first: a power cut ends the task as well.
 *
 * <pre>
 * attempt.json    see {@link AttemptRecord}
 * status          see {@link AttemptStatus}
 * start           the script that becomes the task; removed when the attempt ends
 * remove          the script that removes its container, for as long as it may have one
 * input           its stdin, if it has any; removed when the attempt ends
 * result/         what it left in $BERTH_RESULT
 * stdout, stderr  its output
 * shipped         how much of that is in the logs topic, or was dropped
 * dropped         is there if --max-output has cost output that was never sent
 * work/           has its files, and is where it runs unless it names a workdir
 * </pre>
 *
 * In an account of its own the task owns work/ and its input, and can change nothing else.
 */
public record AttemptFiles(long attemptId, Path directory) {
  private static final Logger LOG = LoggerFactory.getLogger(AttemptFiles.class);
  static final Set<PosixFilePermission> PASSABLE = PosixFilePermissions.fromString("rwx--x--x");
  static final FileAttribute<Set<PosixFilePermission>> PRIVATE = permissions("rw-------");

  private static final FileAttribute<Set<PosixFilePermission>> PRIVATE_DIRECTORY =
      permissions("rwx------");

  public Path stdout() {
    return directory.resolve("stdout");
  }

  public Path stderr() {
    return directory.resolve("stderr");
  }

  public Path work() {
    return directory.resolve("work");
  }

  public Path input() {
    return directory.resolve("input");
  }

  /** Where the task writes its result. */
  public Path result() {
    return work().resolve(".berth-result");
  }

  public void create(AttemptRecord record) throws IOException {
    Files.createDirectory(directory, PRIVATE_DIRECTORY);
    write("attempt.json", VersionedJson.write(record), CREATE_NEW, WRITE);
  }

  /** The script that kills and removes its container, which the agent's own user runs. */
  public Path removal() {
    return directory.resolve("remove");
  }

  /** The task cannot reach what is put there until {@link #handOver}. */
  public void createWork(@Nullable ByteBuffer input) throws IOException {
    if (input != null) {
      write("input", input.duplicate(), CREATE_NEW, WRITE);
    }
    Files.createDirectory(work(), PRIVATE_DIRECTORY);
  }

  public void handOver(TaskUser user) throws IOException {
    if (user instanceof TaskUser.Other other) {
      try (Stream<Path> all = Files.walk(work())) {
        for (Iterator<Path> paths = all.iterator(); paths.hasNext(); ) {
          other.give(paths.next());
        }
      }
      if (Files.exists(input())) {
        other.give(input());
      }
      Files.setPosixFilePermissions(directory, PASSABLE);
    }
  }

  public void writeStartScript(String script) throws IOException {
    write("start", script, CREATE_NEW, WRITE);
  }

  public void writeRemoval(String script) throws IOException {
    write("remove", script, CREATE_NEW, WRITE);
  }

  /** With {@code rm}, which no link leads astray. */
  public void removeWork() {
    if (Files.exists(work())) {
      Linux.run(List.of(Linux.require("rm", "coreutils"), "-rf", work().toString()));
    }
  }

  AttemptRecord readRecord() throws IOException {
    return Objects.requireNonNullElse(
        VersionedJson.read(directory.resolve("attempt.json"), AttemptRecord.class),
        AttemptRecord.unknown(attemptId));
  }

  public AttemptStatus readStatus() {
    AttemptStatus status = new AttemptStatus();
    readStatusInto(status);
    return status;
  }

  void readStatusInto(AttemptStatus status) {
    String text = read("status");
    text.substring(0, text.lastIndexOf('\n') + 1).lines().forEach(status::apply);
  }

  /** Adds a line to the status file if the disk allows. The running agent does not depend on it. */
  void note(String line) {
    writeIfPossible("status", line + "\n", CREATE, APPEND);
  }

  public void noteDropped() {
    writeIfPossible("dropped", "", CREATE, WRITE);
  }

  public boolean hasDropped() {
    return Files.exists(directory.resolve("dropped"));
  }

  /** Writes the status file's first line, after which the task cannot start. False if too late. */
  boolean forestall(String line) {
    try {
      write("status", line + "\n", CREATE_NEW, WRITE);
      return true;
    } catch (FileAlreadyExistsException e) {
      return false;
    } catch (IOException e) {
      // With no start script the task cannot start either.
      removeStartScript();
      return !Files.exists(directory.resolve("status"));
    }
  }

  /** The status file is the only one that a supervisor may have left readable. */
  void restrictStatus() throws IOException {
    if (Files.exists(directory.resolve("status"))) {
      PrivateFiles.restrict(directory.resolve("status"));
    }
  }

  public void removeStartScript() {
    remove(directory.resolve("start"));
  }

  public void removeInput() {
    remove(input());
  }

  private void remove(Path file) {
    try {
      Files.deleteIfExists(file);
    } catch (IOException e) {
      LOG.debug("cannot write to {}", directory, e);
    }
  }

  public String readShipped() {
    return read("shipped");
  }

  /** Writes over the old text, which is never longer, so no crash or full disk leaves none. */
  public void writeShipped(String text, boolean durably) {
    writeIfPossible("shipped", text, CREATE, WRITE, durably ? DSYNC : WRITE);
  }

  /** When the attempt was closed, by the date. */
  public long lastChangedMs() {
    return directory.resolve("status").toFile().lastModified();
  }

  private String read(String name) {
    try {
      return new String(Files.readAllBytes(directory.resolve(name)), UTF_8);
    } catch (IOException e) {
      return "";
    }
  }

  private void writeIfPossible(String name, String text, OpenOption... options) {
    try {
      write(name, text, options);
    } catch (IOException e) {
      LOG.debug("cannot write to {}", directory, e);
    }
  }

  private void write(String name, String text, OpenOption... options) throws IOException {
    write(name, ByteBuffer.wrap(text.getBytes(UTF_8)), options);
  }

  private void write(String name, ByteBuffer bytes, OpenOption... options) throws IOException {
    try (SeekableByteChannel file =
        Files.newByteChannel(directory.resolve(name), Set.copyOf(List.of(options)), PRIVATE)) {
      while (bytes.hasRemaining()) {
        file.write(bytes);
      }
    }
  }

  private static FileAttribute<Set<PosixFilePermission>> permissions(String text) {
    return PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString(text));
  }
}
