package dev.berth.gateway.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.berth.schemas.spec.Refusal;
import io.javalin.http.Context;
import java.net.URLDecoder;

/** Tells who made a request. */
@FunctionalInterface
public interface Callers {
  Caller identify(Context request);

  /** Believes the Berth-User header. Without it the caller is whoever runs the gateway. */
  static Callers byHeader() {
    String fallback = System.getProperty("user.name");
    return request -> {
      String header = request.header("Berth-User");
      try {
        String user =
            header == null || header.isBlank() ? fallback : URLDecoder.decode(header, UTF_8);
        return new Caller(user, Caller.Role.ADMIN, false);
      } catch (IllegalArgumentException e) {
        throw Refusal.invalid("expected a percent-encoded name in the Berth-User header");
      }
    };
  }
}
