package dev.berth.schemas.files;

import dev.berth.schemas.spec.Limits;
import dev.berth.schemas.spec.Text;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.events.AliasEvent;
import org.yaml.snakeyaml.events.CollectionStartEvent;
import org.yaml.snakeyaml.events.Event;
import org.yaml.snakeyaml.events.NodeEvent;
import org.yaml.snakeyaml.events.ScalarEvent;
import org.yaml.snakeyaml.nodes.Tag;
import org.yaml.snakeyaml.parser.Parser;
import org.yaml.snakeyaml.parser.ParserImpl;
import org.yaml.snakeyaml.reader.StreamReader;

/** Builds {@link Value}s from YAML's events, so that no scalar is given a type on the way. */
final class YamlReader {
  private static final char NO_BREAK_SPACE = 0xa0;
  private static final String MERGE_KEY = "<<";
  private static final Set<String> NULLS = Set.of("", "~", "null", "Null", "NULL");
  private static final Set<String> HARMLESS_TAGS =
      Set.of("str", "int", "float", "bool", "map", "seq");

  /** The library's time grows with the square of a line's length. No command could hold more. */
  private static final int LINE_CHARS = Limits.COMMAND_BYTES;

  private final String text;
  private final StreamReader position;
  private final Parser events;
  private final TreeBudget budget;
  private final Map<String, Value.Content> anchors = new HashMap<>();

  YamlReader(Source source) {
    this.text = source.text();
    this.position = new StreamReader(text);
    LoaderOptions options = new LoaderOptions();
    options.setCodePointLimit(Limits.FILE_BYTES);
    this.events = new ParserImpl(position, options);
    this.budget = new TreeBudget(source);
  }

  void read(Consumer<Value> reader) {
    checkLines();
    for (Value document = nextDocument(); document != null; document = nextDocument()) {
      reader.accept(document);
    }
  }

  private @Nullable Value nextDocument() {
    try {
      while (!events.checkEvent(Event.ID.StreamEnd)) {
        if (events.getEvent().is(Event.ID.DocumentStart)) {
          int line = line(events.peekEvent());
          anchors.clear();
          budget.startDocument(line);
          Value document = value(line, "", 0);
          // A fault at the end of a document explains more than what the document then lacks.
          events.getEvent();
          events.peekEvent();
          return document;
        }
      }
      return null;
    } catch (MarkedYAMLException e) {
      String context =
          e.getContext() == null || e.getContextMark() == null
              ? ""
              : " (" + e.getContext() + " from line " + (e.getContextMark().getLine() + 1) + ")";
      throw budget.invalid(
          e.getProblemMark().getLine() + 1, notYaml(e.getProblem() + context) + hint());
    } catch (YAMLException | IllegalArgumentException e) {
      // The scanner lets the JDK refuse an escape that is no code point.
      throw budget.invalid(position.getLine() + 1, notYaml(String.valueOf(e.getMessage())));
    }
  }

  private Value value(int line, String key, int depth) {
    NodeEvent event = (NodeEvent) events.getEvent();
    if (event instanceof AliasEvent) {
      Value.Content content = anchors.get(event.getAnchor());
      if (content == null) {
        throw budget.invalid(
            line, Text.quote("*" + event.getAnchor()) + " names no anchor; put text in quotes");
      }
      return budget.alias(line, key, content, depth);
    }
    Value.Content content;
    if (event instanceof ScalarEvent scalar) {
      refuseTag(line, scalar.getTag());
      boolean untyped = scalar.isPlain() && scalar.getTag() == null;
      content = new Value.Scalar(scalar.getValue(), untyped && NULLS.contains(scalar.getValue()));
    } else {
      refuseTag(line, ((CollectionStartEvent) event).getTag());
      budget.descend(line, depth);
      content = event.is(Event.ID.SequenceStart) ? items(key, depth + 1) : members(depth + 1);
    }
    if (event.getAnchor() != null) {
      anchors.put(event.getAnchor(), content);
    }
    return budget.value(line, key, content);
  }

  private Value.Items items(String key, int depth) {
    List<Value> items = new ArrayList<>();
    while (!events.checkEvent(Event.ID.SequenceEnd)) {
      items.add(value(line(events.peekEvent()), key, depth));
    }
    events.getEvent();
    return new Value.Items(items);
  }

  private Value.Members members(int depth) {
    Map<String, Value> members = new LinkedHashMap<>();
    while (!events.checkEvent(Event.ID.MappingEnd)) {
      Event event = events.getEvent();
      if (!(event instanceof ScalarEvent key)) {
        throw budget.invalid(
            line(event), "expected a plain key; put text that starts with {, [ or * in quotes");
      }
      refuseTag(line(key), key.getTag());
      budget.putOnce(members, value(line(key), key.getValue(), depth));
    }
    events.getEvent();
    Value merged = members.remove(MERGE_KEY);
    if (merged != null) {
      merged.items().forEach(base -> base.members().forEach(members::putIfAbsent));
    }
    return new Value.Members(members);
  }

  /** Dropping a tag would quietly change the constraint {@code !gpu} or the command {@code ! x}. */
  private void refuseTag(int line, @Nullable String tag) {
    if (tag != null
        && !(tag.startsWith(Tag.PREFIX)
            && HARMLESS_TAGS.contains(tag.substring(Tag.PREFIX.length())))) {
      throw budget.invalid(
          line,
          "YAML reads " + Text.quote(tag) + " as a tag; put text that starts with ! in quotes");
    }
  }

  private void checkLines() {
    int line = 1;
    int column = 0;
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      if (c == '\n' || c == '\r') {
        line += text.startsWith("\r\n", i) ? 0 : 1;
        column = 0;
      } else if (++column > LINE_CHARS) {
        throw budget.limit(line, "256 KiB in a line of YAML");
      } else if (!Character.isSurrogate(c) && !StreamReader.isPrintable(c)) {
        throw budget.invalid(
            line, notYaml("found the control character U+%04X".formatted((int) c)));
      }
    }
  }

  /** The usual causes that cannot be seen at the line where the scanner gives up. */
  private String hint() {
    int space = text.indexOf(NO_BREAK_SPACE);
    if (space >= 0) {
      return "; line %s has a no-break space (U+00A0)"
          .formatted(text.substring(0, space + 1).lines().count());
    }
    return text.startsWith("{") && text.contains(" //") ? "; JSON has no // comments" : "";
  }

  private static String notYaml(String problem) {
    return "not valid YAML: " + Text.printable(Text.clip(problem, 300));
  }

  private static int line(Event event) {
    return event.getStartMark().getLine() + 1;
  }
}
