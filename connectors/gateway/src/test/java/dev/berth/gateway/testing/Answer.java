package dev.berth.gateway.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.http.HttpResponse;
import java.util.List;

/** What the gateway answered. */
public record Answer(HttpResponse<byte[]> response) {
  private static final ObjectMapper JSON = new ObjectMapper();

  public static JsonNode parse(String text) {
    try {
      return JSON.readTree(text);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** One field of each item of a list. */
  public static List<String> column(JsonNode items, String field) {
    return items.valueStream().map(item -> item.path(field).asText()).toList();
  }

  public int status() {
    return response.statusCode();
  }

  public String header(String name) {
    return response.headers().firstValue(name).orElse("");
  }

  public String text() {
    return new String(response.body(), UTF_8);
  }

  public JsonNode ok() {
    assertThat(status()).as(text()).isEqualTo(200);
    return parse(text());
  }

  /** Checks that it is this problem, and returns its detail. */
  public String refused(int status, String code) {
    assertThat(status()).as(text()).isEqualTo(status);
    assertThat(header("Content-Type")).startsWith("application/problem+json");
    JsonNode problem = parse(text());
    assertThat(problem.path("code").asText()).as(text()).isEqualTo(code);
    assertThat(problem.path("status").asInt()).isEqualTo(status);
    return problem.path("detail").asText();
  }
}
