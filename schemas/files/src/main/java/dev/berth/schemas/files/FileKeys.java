package dev.berth.schemas.files;

import static dev.berth.schemas.files.Form.BOOLEAN;
import static dev.berth.schemas.files.Form.TEXT;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.berth.avro.TaskFile;
import dev.berth.schemas.spec.Limits;
import dev.berth.schemas.spec.Refusal;
import dev.berth.schemas.spec.Specs;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Base64;
import java.util.Locale;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The keys of one of a job's {@code files}. What {@code from} names is read here, and printed as
 * its content.
 */
final class FileKeys {
  private static final KeyTable<TaskFile> FILE =
      new KeyTable<>(TaskFile.newBuilder()::build)
          .key(
              "text",
              (file, text) -> file.setContent(ByteBuffer.wrap(text.text().getBytes(UTF_8))),
              (file, withDefaults) -> textOf(file))
          .key(
              "base64", (file, encoded) -> file.setContent(encoded.base64()), FileKeys::printBase64)
          .key("from", FileKeys::readFrom, (file, withDefaults) -> null)
          .key("url", TEXT, TaskFile::getUrl, TaskFile::setUrl)
          .key(
              "sha256",
              TEXT.readBy(digest -> digest.text().strip().toLowerCase(Locale.ROOT)),
              TaskFile::getSha256,
              TaskFile::setSha256)
          .key("unpack", BOOLEAN, TaskFile::getUnpack, TaskFile::setUnpack)
          .key("executable", BOOLEAN, TaskFile::getExecutable, TaskFile::setExecutable);

  static final Form<TaskFile> FORM = FILE.form().readBy(FileKeys::read);

  private FileKeys() {}

  private static TaskFile read(Value keys) {
    if (!keys.isMapping()) {
      throw keys.refusal("expected {text: ...}, {from: PATH} or {url: ..., sha256: ...}");
    }
    TaskFile file = FILE.read(keys);
    if (Stream.of("text", "base64", "from", "url").filter(key -> keys.get(key) != null).count()
        != 1) {
      throw keys.refusal("expected one of text, base64, from and url");
    }
    return file;
  }

  private static void readFrom(TaskFile file, Value from) {
    Path directory = from.directory();
    if (directory == null) {
      throw from.refusal("only the command line reads files; send text or base64");
    }
    try {
      Path path = directory.resolve(from.text());
      if (Files.isDirectory(path)) {
        throw from.refusal(path + " is a directory; pack it with tar, and add unpack: true");
      }
      try (InputStream in = Files.newInputStream(path)) {
        file.setContent(ByteBuffer.wrap(in.readNBytes(Limits.COMMAND_BYTES + 1)));
      }
      if (file.getContent().remaining() > Limits.COMMAND_BYTES) {
        throw from.locate(
            Refusal.limit(path + " is over the limit of 256 KiB sent with a job; give it by url"));
      }
      file.setExecutable(Files.isExecutable(path));
    } catch (NoSuchFileException e) {
      throw from.refusal("there is no file " + e.getFile());
    } catch (IOException | InvalidPathException e) {
      throw from.refusal("cannot read " + e.getMessage());
    }
  }

  /** Null unless the content is text that every reader takes as it is. */
  private static @Nullable String textOf(TaskFile file) {
    String text =
        file.getContent() == null ? "" : new String(Specs.bytesOf(file.getContent()), UTF_8);
    boolean plain =
        !text.isEmpty() && text.chars().allMatch(c -> c == '\n' || (c >= ' ' && c <= '~'));
    return plain ? text : null;
  }

  private static @Nullable Object printBase64(TaskFile file, boolean withDefaults) {
    return file.getContent() == null || textOf(file) != null
        ? null
        : Base64.getEncoder().encodeToString(Specs.bytesOf(file.getContent()));
  }
}
