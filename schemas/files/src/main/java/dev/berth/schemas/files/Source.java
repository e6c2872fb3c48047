package dev.berth.schemas.files;

import dev.berth.schemas.spec.Limits;
import dev.berth.schemas.spec.Refusal;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringWriter;
import java.nio.charset.CharacterCodingException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.reader.UnicodeReader;

/**
 * The text of a file, and the name that messages call it by. Whatever goes wrong in reading or
 * parsing it is a {@link Refusal} that starts with that name.
 *
 * @param directory where the paths in it begin. With null it may name no file, as when it came from
 *     another machine
 */
public record Source(String name, String text, boolean isJson, @Nullable Path directory) {
  private static final Pattern JSON_NAME = Pattern.compile("(?is).*\\.(json|jsonl|ndjson)");

  /** The name's ending says whether it must be JSON. */
  public Source(String name, String text) {
    this(name, text, JSON_NAME.matcher(name).matches(), null);
  }

  public Source {
    if (text.length() > Limits.FILE_BYTES) {
      throw tooLarge(name);
    }
  }

  public static Source read(Path file) {
    try (InputStream in = Files.newInputStream(file)) {
      // A pipe, such as a shell's <(...), lies nowhere.
      return read(file.toString(), in)
          .in(Files.isRegularFile(file) ? file.resolveSibling("") : Path.of(""));
    } catch (NoSuchFileException e) {
      throw Refusal.invalid(file + ": no such file");
    } catch (AccessDeniedException e) {
      throw Refusal.invalid(file + ": no permission to read it");
    } catch (IOException e) {
      throw unreadable(file.toString(), e);
    }
  }

  /** Reads no further than the limit on a file's size, and leaves the stream open. */
  public static Source read(String name, InputStream in) {
    try {
      byte[] bytes = in.readNBytes(Limits.FILE_BYTES + 1);
      if (bytes.length > Limits.FILE_BYTES) {
        throw tooLarge(name);
      }
      StringWriter text = new StringWriter(bytes.length);
      new UnicodeReader(new ByteArrayInputStream(bytes)).transferTo(text);
      return new Source(name, text.toString());
    } catch (CharacterCodingException e) {
      throw Refusal.invalid(name + ": not UTF-8 text; save it as UTF-8");
    } catch (IOException e) {
      throw unreadable(name, e);
    }
  }

  /** For a text whose content type says so. */
  public Source asJson() {
    return new Source(name, text, true, directory);
  }

  /** Lets it name files, by paths that begin there. */
  public Source in(Path start) {
    return new Source(name, text, isJson, start);
  }

  /** The YAML or JSON documents in the text, less empty ones. */
  public List<Value> documents() {
    List<Value> documents = new ArrayList<>();
    forEachDocument(documents::add);
    return documents;
  }

  /** The one document that the text must hold. */
  public Value document() {
    List<Value> documents = new ArrayList<>();
    forEachDocument(
        document -> {
          if (!documents.isEmpty()) {
            throw document.refusal("expected one document, found another here");
          }
          documents.add(document);
        });
    if (documents.isEmpty()) {
      throw empty();
    }
    return documents.get(0);
  }

  /** Holds only one document in memory at a time. */
  void forEachDocument(Consumer<Value> reader) {
    Consumer<Value> unlessEmpty =
        document -> {
          if (!document.isNull()) {
            reader.accept(document);
          }
        };
    if (isJson || JsonReader.startsWithDocument(text)) {
      JsonReader.read(this, unlessEmpty);
    } else {
      new YamlReader(this).read(unlessEmpty);
    }
  }

  Refusal empty() {
    return Refusal.invalid(name + ":1: there is nothing in it");
  }

  private static Refusal tooLarge(String name) {
    return Refusal.limit(name + ": the limit is 16 MiB in a file; split it");
  }

  private static Refusal unreadable(String name, IOException cause) {
    return Refusal.invalid(name + ": cannot read it: " + cause.getMessage());
  }
}
