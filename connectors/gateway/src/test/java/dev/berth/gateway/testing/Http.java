package dev.berth.gateway.testing;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;

/** A client of one gateway. A path without a leading slash is under one pool. */
public record Http(String url, String pool, Map<String, String> headers) {
  public static final Duration PATIENCE = Duration.ofSeconds(60);

  private static final HttpClient CLIENT =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  public Http(String url) {
    this(url, "default", Map.of("Content-Type", "application/json"));
  }

  public Http in(String otherPool) {
    return new Http(url, otherPool, headers);
  }

  public Http with(String header, String value) {
    Map<String, String> more = new HashMap<>(headers);
    more.put(header, value);
    return new Http(url, pool, more);
  }

  public Answer get(String path) {
    return call("GET", path, "");
  }

  public JsonNode json(String path) {
    return get(path).ok();
  }

  public Answer post(String path) {
    return post(path, "");
  }

  /** Single quotes in a body stand for double ones. */
  public Answer post(String path, String body) {
    return call("POST", path, body);
  }

  public Answer put(String path, String body) {
    return call("PUT", path, body);
  }

  public Answer call(String method, String path, String body) {
    return new Answer(send(method, path, body, HttpResponse.BodyHandlers.ofByteArray()));
  }

  /** Returns once the answer has begun. Its lines are read as they come. */
  public Stream<String> lines(String path) {
    HttpResponse<Stream<String>> response =
        send("GET", path, "", HttpResponse.BodyHandlers.ofLines());
    assertThat(response.statusCode()).isEqualTo(200);
    return response.body();
  }

  private <T> HttpResponse<T> send(
      String method, String path, String body, HttpResponse.BodyHandler<T> reader) {
    String whole = path.startsWith("/") ? path : "/v1/pools/" + pool + "/" + path;
    HttpRequest.Builder request =
        HttpRequest.newBuilder(URI.create(url + whole))
            .timeout(PATIENCE)
            .method(method, HttpRequest.BodyPublishers.ofString(body.replace('\'', '"')));
    headers.forEach(request::header);
    try {
      return CLIENT.send(request.build(), reader);
    } catch (IOException | InterruptedException e) {
      throw new AssertionError(method + " " + whole + " got no answer", e);
    }
  }
}
