package dev.berth.schemas.files;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import dev.berth.schemas.spec.Text;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Builds {@link Value}s from JSON. Values that follow each other are documents. */
final class JsonReader {
  private static final JsonFactory JSON =
      JsonFactory.builder().disable(JsonFactory.Feature.CANONICALIZE_FIELD_NAMES).build();

  private final JsonParser tokens;
  private final TreeBudget budget;

  private JsonReader(JsonParser tokens, TreeBudget budget) {
    this.tokens = tokens;
    this.budget = budget;
  }

  /**
   * Whether the text is a whole JSON object or list, with at most more JSON after it. A pipe has no
   * name to tell that by, and YAML has no JSON lines.
   */
  static boolean startsWithDocument(String text) {
    try (JsonParser tokens = JSON.createParser(text)) {
      JsonToken first = tokens.nextToken();
      tokens.skipChildren().nextToken();
      return first != null && first.isStructStart();
    } catch (IOException notJson) {
      return false;
    }
  }

  static void read(Source source, Consumer<Value> reader) {
    try (JsonParser tokens = JSON.createParser(source.text())) {
      new JsonReader(tokens, new TreeBudget(source)).documents(reader);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void documents(Consumer<Value> reader) throws IOException {
    try {
      while (tokens.nextToken() != null) {
        budget.startDocument(line());
        reader.accept(value(line(), "", 0));
      }
    } catch (JsonProcessingException e) {
      // What Jackson adds after these marks is advice for programmers.
      String problem = e.getOriginalMessage().split(" \\(start marker| \\(for |: enable `", 2)[0];
      throw budget.invalid(
          tokens.currentLocation().getLineNr(),
          "not valid JSON: " + Text.printable(Text.clip(problem, 300)));
    }
  }

  private Value value(int line, String key, int depth) throws IOException {
    JsonToken token = tokens.currentToken();
    if (token.isScalarValue()) {
      boolean isNull = token == JsonToken.VALUE_NULL;
      return budget.value(line, key, new Value.Scalar(isNull ? "" : tokens.getText(), isNull));
    }
    budget.descend(line, depth);
    if (token == JsonToken.START_ARRAY) {
      List<Value> items = new ArrayList<>();
      while (tokens.nextToken() != JsonToken.END_ARRAY) {
        items.add(value(line(), key, depth + 1));
      }
      return budget.value(line, key, new Value.Items(items));
    }
    Map<String, Value> members = new LinkedHashMap<>();
    while (tokens.nextToken() != JsonToken.END_OBJECT) {
      String name = tokens.currentName();
      int keyLine = line();
      tokens.nextToken();
      budget.putOnce(members, value(keyLine, name, depth + 1));
    }
    return budget.value(line, key, new Value.Members(members));
  }

  private int line() {
    return tokens.currentTokenLocation().getLineNr();
  }
}
