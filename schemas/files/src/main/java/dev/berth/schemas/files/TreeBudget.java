package dev.berth.schemas.files;

import dev.berth.schemas.spec.Limits;
import dev.berth.schemas.spec.Refusal;
import dev.berth.schemas.spec.Text;
import java.util.Map;

/**
 * Makes the values of one file, and refuses the file before they can fill the heap or the stack.
 */
final class TreeBudget {
  private static final int DOCUMENT_VALUES = 250_000;
  private static final int FILE_VALUES = 1_000_000;
  private static final int DOCUMENTS = 100_000;

  private final Source source;
  private int documents;
  private int documentValues;
  private int fileValues;
  private long chars;

  TreeBudget(Source source) {
    this.source = source;
  }

  void startDocument(int line) {
    documentValues = 0;
    if (++documents > DOCUMENTS) {
      throw limit(line, "100,000 documents in a file");
    }
  }

  /** Called before reading a list or mapping that lies inside {@code depth} others. */
  void descend(int line, int depth) {
    if (depth >= Limits.FILE_DEPTH) {
      throw limit(line, Limits.FILE_DEPTH + " levels of nesting");
    }
  }

  Value value(int line, String key, Value.Content content) {
    count(line, content);
    return new Value(source, line, key, content);
  }

  /** An alias costs what its anchor's content would if it were written out in its place. */
  Value alias(int line, String key, Value.Content content, int depth) {
    expand(line, content, depth);
    return new Value(source, line, key, content);
  }

  void putOnce(Map<String, Value> members, Value member) {
    Value first = members.putIfAbsent(member.key(), member);
    if (first != null) {
      throw invalid(
          member.line(),
          "duplicate key " + Text.quote(member.key()) + ", first given on line " + first.line());
    }
  }

  Refusal invalid(int line, String reason) {
    return Value.locate(source.name(), line, Refusal.invalid(reason));
  }

  private void expand(int line, Value.Content content, int depth) {
    count(line, content);
    if (content instanceof Value.Items items) {
      descend(line, depth);
      items.values().forEach(item -> expand(line, item.content(), depth + 1));
    } else if (content instanceof Value.Members members) {
      descend(line, depth);
      members.values().values().forEach(member -> expand(line, member.content(), depth + 1));
    }
  }

  private void count(int line, Value.Content content) {
    if (++documentValues > DOCUMENT_VALUES) {
      throw limit(line, "250,000 values in a document, with its aliases written out");
    }
    if (++fileValues > FILE_VALUES) {
      throw limit(line, "1,000,000 values in a file, with its aliases written out");
    }
    if (content instanceof Value.Scalar scalar) {
      chars += scalar.text().length();
    }
    if (chars > Limits.FILE_BYTES) {
      throw limit(line, "16 MiB in a file, with its aliases written out");
    }
  }

  Refusal limit(int line, String limit) {
    return Value.locate(source.name(), line, Refusal.limit("the limit is " + limit));
  }
}
