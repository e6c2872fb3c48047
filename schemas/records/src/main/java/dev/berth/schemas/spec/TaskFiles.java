package dev.berth.schemas.spec;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.berth.avro.TaskFile;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.ByteBuffer;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** What makes a task's {@code files} valid, and how much of them others may see. */
public final class TaskFiles {
  private static final ByteBuffer HIDDEN = ByteBuffer.wrap(Specs.HIDDEN.getBytes(UTF_8));
  private static final int URL_CHARS = 8_192;
  private static final int NAME_CHARS = 1_024;

  private TaskFiles() {}

  /** A URL's query and password often grant access. */
  public static String shownUrl(String url) {
    return url.replaceFirst("(?<=://)[^/?#]*@", Specs.HIDDEN + "@")
        .replaceFirst("(?s)\\?.*", "?" + Specs.HIDDEN);
  }

  static Map<String, TaskFile> hidden(Map<String, TaskFile> files) {
    Map<String, TaskFile> hidden = new LinkedHashMap<>();
    files.forEach(
        (name, file) -> {
          TaskFile shown = Specs.copyFields(file, new TaskFile());
          shown.setContent(file.getContent() == null ? null : HIDDEN.duplicate());
          shown.setUrl(file.getUrl() == null ? null : shownUrl(file.getUrl()));
          hidden.put(name, shown);
        });
    return hidden;
  }

  /** Returns how many bytes they add to a command. */
  static long check(Map<String, TaskFile> files) {
    Expect.withinLimit("files", files.size(), Limits.FILES, "files");
    long bytes = 0;
    for (Map.Entry<String, TaskFile> file : files.entrySet()) {
      checkName(file.getKey(), files);
      try {
        bytes += file.getKey().length() + check(file.getValue());
      } catch (Refusal refusal) {
        throw refusal.under("files", file.getKey());
      }
    }
    Expect.withinLimit(
        "files",
        bytes,
        Limits.COMMAND_BYTES,
        "bytes (256 KiB) sent with a job; give larger files by url");
    return bytes;
  }

  private static void checkName(String name, Map<String, TaskFile> files) {
    Expect.line("files", name, NAME_CHARS);
    if (List.of(name.split("/", -1)).stream().anyMatch(List.of("", ".", "..")::contains)) {
      throw Expect.invalid(
          "files",
          "expected a path that stays in its directory, like conf/app.yaml, found "
              + Text.quote(name));
    }
    for (int slash = name.indexOf('/'); slash >= 0; slash = name.indexOf('/', slash + 1)) {
      TaskFile above = files.get(name.substring(0, slash));
      if (above != null && !above.getUnpack()) {
        throw Expect.invalid("files", Text.quote(name) + " would lie under another file");
      }
    }
  }

  private static long check(TaskFile file) {
    ByteBuffer content = file.getContent();
    String url = file.getUrl();
    if ((content == null) == (url == null)) {
      throw Refusal.invalid("expected one of text, base64, from and url");
    }
    if (content != null ? content.equals(HIDDEN) : url.contains(Specs.HIDDEN)) {
      throw Refusal.invalid("Berth left this out when it printed the job; write it back in");
    }
    String digest = file.getSha256();
    if (digest == null ? url != null : !digest.matches("[0-9a-f]{64}")) {
      throw Expect.invalid(
          "sha256",
          "expected the 64 digits that `sha256sum` prints, found "
              + (digest == null ? "none" : Text.quote(digest)));
    }
    if (content != null) {
      return content.remaining();
    }
    Expect.line("url", url, URL_CHARS);
    if (!isFetchable(url)) {
      throw Expect.invalid(
          "url", "expected an http, https or file URL, found " + Text.quote(shownUrl(url)));
    }
    return url.length();
  }

  private static boolean isFetchable(String url) {
    try {
      return url.matches("(https?://[^/]|file:///).*") && new URI(url).isAbsolute();
    } catch (URISyntaxException e) {
      return false;
    }
  }
}
