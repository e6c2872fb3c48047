package dev.berth.agent.supply;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.berth.agent.node.AccountShell;
import dev.berth.agent.node.LaunchFailure;
import dev.berth.agent.node.Shell;
import dev.berth.schemas.SetupException;
import dev.berth.schemas.spec.Text;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;

/**
 * Reads {@code SECRETS/ACCOUNT/NAME}. The agent opens the file only where nobody else can change
 * the directories that lead to it. Anywhere else the account opens it, so no link gains it a right.
 */
public final class Secrets {
  private static final int MOST_BYTES = 64 << 10;
  private static final int WRITABLE_BY_OTHERS = 0b000_010_010;

  private final Path root;
  private final long agentUserId;

  public Secrets(Path root, long agentUserId) {
    if (!Files.isDirectory(root)) {
      throw new SetupException("--secrets: there is no directory " + root);
    }
    this.agentUserId = agentUserId;
    try {
      this.root = root.toRealPath();
      if (agentUserId == 0 && !isAgentsAlone(this.root)) {
        throw new SetupException(
            "--secrets: root must own %s, and nobody else may write to it".formatted(root));
      }
    } catch (IOException e) {
      throw new SetupException("--secrets: " + SetupException.causeOf(e));
    }
  }

  /** From each variable's secret to its value. */
  public Map<String, String> read(Map<String, String> names, AccountShell shell)
      throws InterruptedException {
    String account = shell.user().name();
    Map<String, String> values = new HashMap<>();
    for (Map.Entry<String, String> variable : names.entrySet()) {
      String secret =
          "the secret %s of the account %s".formatted(Text.quote(variable.getValue()), account);
      try {
        values.put(
            variable.getKey(),
            text(read(root.resolve(account), variable.getValue(), shell, secret), secret));
      } catch (NoSuchFileException e) {
        throw LaunchFailure.ofJob(
            "%s is missing: this node has no file %s"
                .formatted(secret, root.resolve(account).resolve(variable.getValue())));
      } catch (CharacterCodingException e) {
        throw LaunchFailure.ofJob(secret + " is not UTF-8 text; store it in base64");
      } catch (IOException e) {
        throw LaunchFailure.ofJob(
            "cannot read %s: %s".formatted(secret, SetupException.causeOf(e)));
      }
    }
    return values;
  }

  private byte[] read(Path directory, String name, AccountShell shell, String secret)
      throws IOException, InterruptedException {
    if (Files.isSymbolicLink(directory)) {
      // Whoever controls a step on the way could lead the agent anywhere.
      throw LaunchFailure.ofJob(
          "cannot read %s: %s must be a directory and not a link".formatted(secret, directory));
    }
    Path file = directory.resolve(name).toRealPath();
    if (!file.startsWith(directory)) {
      throw LaunchFailure.ofJob(secret + " is a link that leaves its directory");
    }
    if (!Files.isRegularFile(file)) {
      throw LaunchFailure.ofJob(secret + " is not a plain file");
    }
    if (!onlyAgentControls(directory, file)) {
      return shell.run(
          "exec head -c %s %s"
              .formatted(MOST_BYTES + 1, Shell.quote("./" + directory.relativize(file))),
          directory,
          "cannot read " + secret);
    }
    try (InputStream bytes = Files.newInputStream(file, LinkOption.NOFOLLOW_LINKS)) {
      return bytes.readNBytes(MOST_BYTES + 1);
    }
  }

  /** From the top down, so that what has been checked cannot be swapped afterwards. */
  private boolean onlyAgentControls(Path directory, Path file) throws IOException {
    Path step = directory;
    for (Path name : directory.relativize(file)) {
      if (!isAgentsAlone(step)) {
        return false;
      }
      step = step.resolve(name);
    }
    return true;
  }

  private boolean isAgentsAlone(Path directory) throws IOException {
    int owner = (int) Files.getAttribute(directory, "unix:uid", LinkOption.NOFOLLOW_LINKS);
    int mode = (int) Files.getAttribute(directory, "unix:mode", LinkOption.NOFOLLOW_LINKS);
    return Integer.toUnsignedLong(owner) == agentUserId && (mode & WRITABLE_BY_OTHERS) == 0;
  }

  /** Without the byte order mark and the last line end, which editors add. */
  private static String text(byte[] bytes, String secret) throws CharacterCodingException {
    if (bytes.length > MOST_BYTES) {
      throw LaunchFailure.ofJob(secret + " is larger than 64 KiB");
    }
    String text = UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
    if (text.indexOf('\0') >= 0) {
      throw LaunchFailure.ofJob(
          secret + " holds a NUL character, which no variable can; store it in base64");
    }
    return text.replaceAll("\\A\uFEFF|\r?\n\\z", "");
  }
}
