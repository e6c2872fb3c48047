package dev.berth.gateway.http;

import java.io.IOException;
import java.util.List;

/**
 * One operation of the API.
 *
 * @param query the query parameters that it takes; any other is refused
 * @param open whether it can be called without a token
 */
public record Route(String method, String path, List<String> query, boolean open, Handler handler) {
  @FunctionalInterface
  public interface Handler {
    void handle(Exchange exchange) throws IOException, InterruptedException;
  }

  public static Route get(String path, Handler handler, String... query) {
    return new Route("GET", path, List.of(query), false, handler);
  }

  public static Route post(String path, Handler handler, String... query) {
    return new Route("POST", path, List.of(query), false, handler);
  }

  public static Route put(String path, Handler handler, String... query) {
    return new Route("PUT", path, List.of(query), false, handler);
  }

  public static Route open(String path, Handler handler) {
    return new Route("GET", path, List.of(), true, handler);
  }
}
