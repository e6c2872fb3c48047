package dev.berth.schemas.registry;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.MissingNode;
import dev.berth.schemas.SetupException;
import dev.berth.schemas.UnreachableException;
import java.io.IOException;
import java.net.ConnectException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublisher;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** Sends a request to the first of the registry's URLs that answers, and sorts out the answer. */
final class RegistryHttp {
  private static final String MEDIA_TYPE = "application/vnd.schemaregistry.v1+json";
  private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(5);
  private static final long ANSWER_TIMEOUT_SECONDS = 15;
  private static final ObjectMapper JSON = new ObjectMapper();

  private final RegistrySettings settings;
  private final HttpClient client;

  RegistryHttp(RegistrySettings settings) {
    this.settings = settings;
    HttpClient.Builder builder =
        HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .connectTimeout(CONNECT_TIMEOUT);
    settings.tls().ifPresent(builder::sslContext);
    this.client = builder.build();
  }

  /** Empty after a 404. */
  Optional<JsonNode> get(String path) {
    return send("GET", path, BodyPublishers.noBody());
  }

  Optional<JsonNode> post(String path, JsonNode body) {
    return send("POST", path, BodyPublishers.ofString(body.toString()));
  }

  private Optional<JsonNode> send(String method, String path, BodyPublisher body) {
    IOException failure = new IOException("it has no URL");
    for (String base : settings.urls()) {
      HttpRequest.Builder request =
          HttpRequest.newBuilder(URI.create(base + path))
              .method(method, body)
              .header("Accept", MEDIA_TYPE + ", application/json")
              .header("Content-Type", MEDIA_TYPE);
      settings.authorization().ifPresent(value -> request.header("Authorization", value));
      try {
        return interpret(path, exchange(request.build()));
      } catch (IOException e) {
        failure = e;
      }
    }
    throw new UnreachableException(
        "cannot reach the schema registry at %s (%s); check the URL and that it is running"
            .formatted(this, failure.getMessage()),
        failure);
  }

  /** A request's own timeout stops at the headers, and a stalled body would wait for ever. */
  private HttpResponse<String> exchange(HttpRequest request) throws IOException {
    Future<HttpResponse<String>> response = client.sendAsync(request, BodyHandlers.ofString());
    try {
      return response.get(ANSWER_TIMEOUT_SECONDS, TimeUnit.SECONDS);
    } catch (ExecutionException e) {
      boolean unconnected = e.getCause() instanceof ConnectException;
      throw new IOException(unconnected ? "no connection" : SetupException.causeOf(e), e);
    } catch (TimeoutException e) {
      throw new IOException("no answer in " + ANSWER_TIMEOUT_SECONDS + " s", e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IOException("interrupted", e);
    } finally {
      response.cancel(true);
    }
  }

  private Optional<JsonNode> interpret(String path, HttpResponse<String> response)
      throws IOException {
    int status = response.statusCode();
    if (status == 404) {
      return Optional.empty();
    }
    if (status >= 500 || status == 408 || status == 429) {
      throw new IOException("HTTP " + status);
    }
    if (status == 401 || status == 403) {
      throw new SetupException(
          "the schema registry at %s denied %s (HTTP %d); check basic.auth.user.info"
              .formatted(this, path, status));
    }
    JsonNode answer = parse(response.body());
    if (status / 100 != 2) {
      throw new SetupException(
          "the schema registry at %s refused %s (HTTP %d): %.300s"
              .formatted(
                  this, path, status, answer.path("message").asText().replaceAll("\\p{Cc}", " ")));
    }
    return Optional.of(answer);
  }

  private static JsonNode parse(String body) {
    try {
      return JSON.readTree(body);
    } catch (JsonProcessingException e) {
      return MissingNode.getInstance();
    }
  }

  @Override
  public String toString() {
    return String.join(",", settings.urls());
  }
}
