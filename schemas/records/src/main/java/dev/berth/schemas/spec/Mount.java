package dev.berth.schemas.spec;

import java.util.ArrayList;
import java.util.List;

/** A path of the node in a container, written like {@code /data} or {@code /ref:/in:ro}. */
public record Mount(String source, String target, boolean readOnly) {
  public static Mount parse(String text) {
    Expect.line("mounts", text, Limits.PATH_BYTES);
    List<String> parts = new ArrayList<>(List.of(text.split(":", -1)));
    boolean readOnly = text.endsWith(":ro");
    if (readOnly || text.endsWith(":rw")) {
      parts.remove(parts.size() - 1);
    }
    // A comma or a quote would end the path where the container engine reads it.
    if (parts.size() > 2 || !parts.stream().allMatch(path -> path.matches("/[^,\"]*"))) {
      throw Expect.invalid(
          "mounts",
          "expected absolute paths with no comma, like /data or /ref:/in:ro, found "
              + Text.quote(text));
    }
    return new Mount(parts.get(0), parts.get(parts.size() - 1), readOnly);
  }
}
