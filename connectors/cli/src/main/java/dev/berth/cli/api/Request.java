package dev.berth.cli.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLEncoder;
import java.util.Arrays;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The path and query of a call to the gateway. Every part is escaped as it is added. */
public record Request(String target) {
  public static Request inPool(String pool, String... path) {
    return new Request(
        "/v1/pools/"
            + escape(pool)
            + Arrays.stream(path).map(part -> "/" + escape(part)).collect(Collectors.joining()));
  }

  /** Adds a query parameter, unless its value is null or false. */
  public Request with(String name, @Nullable Object value) {
    if (value == null || value.equals(false)) {
      return this;
    }
    return new Request(
        target + (target.contains("?") ? "&" : "?") + name + "=" + escape(value.toString()));
  }

  static String escape(String text) {
    return URLEncoder.encode(text, UTF_8).replace("+", "%20");
  }
}
