package dev.berth.gateway;

import static dev.berth.gateway.testing.Staged.GATEWAY;
import static dev.berth.gateway.testing.Staged.HTTP;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.berth.avro.Action;
import dev.berth.avro.NodeAction;
import dev.berth.gateway.http.Route;
import dev.berth.schemas.spec.Codes;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class OpenApiTest {
  private final JsonNode document = HTTP.json("/openapi.json");

  private record Operation(List<String> pathParameters, List<String> query, boolean open) {}

  @Test
  void describesExactlyTheRoutesAndTheirParameters() {
    Map<String, Operation> served = new TreeMap<>();
    for (Route route : GATEWAY.routes()) {
      List<String> inPath =
          Pattern.compile("\\{(\\w+)}")
              .matcher(route.path())
              .results()
              .map(m -> m.group(1))
              .sorted()
              .toList();
      served.put(
          route.method() + " " + route.path(),
          new Operation(inPath, route.query().stream().sorted().toList(), route.open()));
    }

    Map<String, Operation> described = new TreeMap<>();
    for (var path : document.path("paths").properties()) {
      for (var method : path.getValue().properties()) {
        if (!method.getKey().equals("parameters")) {
          described.put(
              method.getKey().toUpperCase(Locale.ROOT) + " " + path.getKey(),
              new Operation(
                  names(path.getValue(), "path"),
                  names(method.getValue(), "query"),
                  method.getValue().has("security")));
        }
      }
    }
    assertThat(described).containsExactlyEntriesOf(served);
  }

  private List<String> names(JsonNode owner, String place) {
    return owner
        .path("parameters")
        .valueStream()
        .map(given -> given.has("$ref") ? resolve(given.path("$ref")) : given)
        .filter(parameter -> parameter.path("in").asText().equals(place))
        .map(parameter -> parameter.path("name").asText())
        .sorted()
        .toList();
  }

  private JsonNode resolve(JsonNode reference) {
    return document.at(reference.asText().substring(1));
  }

  @Test
  void everyReferenceResolves() {
    assertThat(document.findValues("$ref"))
        .isNotEmpty()
        .allSatisfy(
            reference -> assertThat(resolve(reference).isObject()).as("%s", reference).isTrue());
    assertThat(document.at("/components/schemas/Waiting/properties/reason/enum").toString())
        .contains("\"no-room\"");
  }

  /** In YAML's flow style, an unquoted comma turns the rest of a description into a key. */
  @Test
  void noTextHasBecomeAKey() {
    assertThat(document.toString()).doesNotContain(":null");
  }

  /** A generated client takes an integer without a format for 32 bits. */
  @Test
  void everyIntegerHasItsWidth() {
    assertThat(integers(document))
        .hasSizeGreaterThan(100)
        .allSatisfy(
            schema ->
                assertThat(schema.path("format").asText()).as("%s", schema).isIn("int32", "int64"));
    assertThat(
            List.of(
                "/components/schemas/JobStatus/properties/submittedMs",
                "/components/schemas/NodeStatus/properties/capacity/additionalProperties",
                "/components/schemas/UsageSample/properties/used/additionalProperties",
                "/components/schemas/LogLine/properties/offset",
                "/components/parameters/jobId/schema"))
        .allSatisfy(path -> assertThat(document.at(path + "/format").asText()).isEqualTo("int64"));
  }

  private static Stream<JsonNode> integers(JsonNode node) {
    return node.path("type").asText().equals("integer")
        ? Stream.of(node)
        : node.valueStream().flatMap(OpenApiTest::integers);
  }

  @Test
  void listsEveryAction() {
    assertThat(actions("jobs")).containsExactlyInAnyOrderElementsOf(codes(Action.values()));
    assertThat(actions("nodes")).containsExactlyInAnyOrderElementsOf(codes(NodeAction.values()));
  }

  private Stream<String> actions(String kind) {
    return document
        .path("paths")
        .path("/v1/pools/{pool}/" + kind + "/{name}/{action}")
        .at("/parameters/2/schema/enum")
        .valueStream()
        .map(JsonNode::asText);
  }

  private static List<String> codes(Enum<?>[] constants) {
    return Arrays.stream(constants).map(Codes::of).filter(code -> !code.equals("unknown")).toList();
  }
}
