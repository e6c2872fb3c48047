package dev.berth.cli.api;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;

/**
 * Client commands read the gateway's answers as trees. Turning them into Avro records would load
 * the schemas, which takes longer than the rest of {@code berth status}.
 */
public final class Json {
  private static final ObjectMapper MAPPER = new ObjectMapper();

  /** JSON lets these stand raw in a string, but they can act on a terminal. */
  private static final Pattern CONTROLS =
      Pattern.compile("[\\x7f-\\x9f\\u202a-\\u202e\\u2066-\\u2069]");

  private Json() {}

  public static JsonNode parse(String text) throws JsonProcessingException {
    return MAPPER.readTree(text);
  }

  /** From maps, lists and scalars. */
  public static JsonNode of(Object tree) {
    return MAPPER.valueToTree(tree);
  }

  public static ObjectNode object() {
    return JsonNodeFactory.instance.objectNode();
  }

  /** Prints one value on one line. */
  public static void print(JsonNode value) {
    System.out.println(
        CONTROLS
            .matcher(value.toString())
            .replaceAll(found -> "\\\\u%04x".formatted((int) found.group().charAt(0))));
  }

  public static void print(List<JsonNode> values) {
    print(JsonNodeFactory.instance.arrayNode().addAll(values));
  }

  public static List<String> strings(JsonNode array) {
    return array.valueStream().map(JsonNode::asText).toList();
  }

  public static Map<String, Long> amounts(JsonNode object) {
    Map<String, Long> amounts = new TreeMap<>();
    object.forEachEntry((name, amount) -> amounts.put(name, amount.asLong()));
    return amounts;
  }
}
