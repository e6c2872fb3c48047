package dev.berth.schemas.files;

import dev.berth.schemas.spec.Codes;
import dev.berth.schemas.spec.Durations;
import dev.berth.schemas.spec.Refusal;
import dev.berth.schemas.spec.Spelling;
import dev.berth.schemas.spec.Text;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One value of a YAML or JSON document, which knows where it was written.
 *
 * <p>A scalar keeps its text and gets a type only when a reader asks for one. So {@code no}, {@code
 * 010} and {@code 01:30:00} mean what their key calls for, and {@code 0.1} is never a double. Each
 * accessor throws a {@link Refusal} that gives file, line and key.
 */
public final class Value {
  private static final int NUMBER_CHARS = 64;

  /** What a value holds. An alias shares it with its anchor. */
  sealed interface Content {}

  /** YAML spells null in several ways, and {@code text} keeps the spelling. */
  record Scalar(String text, boolean isNull) implements Content {}

  record Items(List<Value> values) implements Content {}

  record Members(Map<String, Value> values) implements Content {}

  private final Source source;
  private final int line;
  private final String key;
  private final Content content;

  Value(Source source, int line, String key, Content content) {
    this.source = source;
    this.line = line;
    this.key = key;
    this.content = content;
  }

  public String source() {
    return source.name();
  }

  /** Where the paths in its file begin, or null if it may name no file. */
  @Nullable Path directory() {
    return source.directory();
  }

  /** From 1. For a member of a mapping, the line of its key. */
  public int line() {
    return line;
  }

  /** The nearest key above this value; empty at the top. */
  public String key() {
    return key;
  }

  public boolean isNull() {
    return content instanceof Scalar scalar && scalar.isNull();
  }

  public boolean isList() {
    return content instanceof Items;
  }

  public boolean isMapping() {
    return content instanceof Members;
  }

  /** The members of a mapping in the file's order, null ones too. A null value has none. */
  public Map<String, Value> members() {
    if (content instanceof Members members) {
      return Collections.unmodifiableMap(members.values());
    }
    if (isNull()) {
      return Map.of();
    }
    throw expected("keys with values, like {key: value}");
  }

  /** The member under this key, or null if it is absent or null. */
  public @Nullable Value get(String name) {
    Value member = members().get(name);
    return member == null || member.isNull() ? null : member;
  }

  public Value require(String name) {
    Value member = get(name);
    if (member == null) {
      throw refusal("the key \"" + name + "\" needs a value");
    }
    return member;
  }

  public void ifPresent(String name, Consumer<Value> reader) {
    Value member = get(name);
    if (member != null) {
      reader.accept(member);
    }
  }

  /** Refuses a mapping with any other key, and suggests the nearest of these. */
  public Value allowOnly(Collection<String> known) {
    for (Value member : members().values()) {
      if (!known.contains(member.key)) {
        throw member.locate(Refusal.invalid(Spelling.unknownKey(member.key, known)));
      }
    }
    return this;
  }

  /** Refuses a mapping whose key {@code kind}, if it has one, says something else. */
  void requireKind(String wanted) {
    Value kind = get("kind");
    if (kind != null && !kind.text().equalsIgnoreCase(wanted)) {
      throw kind.refusal("expected a " + wanted + ", found " + Text.quote(kind.text()));
    }
  }

  /** The items of a list. Any other value stands for a list of itself, and null for none. */
  public List<Value> items() {
    if (content instanceof Items items) {
      return Collections.unmodifiableList(items.values());
    }
    return isNull() ? List.of() : List.of(this);
  }

  /** A scalar as it was written. */
  public String text() {
    if (content instanceof Scalar scalar && !(scalar.isNull() && scalar.text().isEmpty())) {
      return scalar.text();
    }
    throw expected(isMapping() ? "text (put it in quotes if it holds \": \")" : "a single value");
  }

  public List<String> texts() {
    return items().stream().map(Value::text).toList();
  }

  public boolean bool() {
    return switch (text().toLowerCase(Locale.ROOT)) {
      case "true", "yes", "on" -> true;
      case "false", "no", "off" -> false;
      default -> throw expected("true or false");
    };
  }

  /** Always decimal, whatever zeros lead it. */
  public BigDecimal number() {
    String text = text().strip();
    try {
      if (text.length() <= NUMBER_CHARS) {
        BigDecimal number = new BigDecimal(text);
        if (number.scale() >= -NUMBER_CHARS && number.scale() <= NUMBER_CHARS) {
          return number;
        }
      }
    } catch (NumberFormatException e) {
      throw expected("a number");
    }
    throw expected("a number of ordinary size");
  }

  public int integer() {
    BigDecimal number = number();
    if (number.stripTrailingZeros().scale() > 0) {
      throw expected("a whole number");
    }
    try {
      return number.intValueExact();
    } catch (ArithmeticException e) {
      String reason = Text.quote(text()) + " is past the limit of a 32-bit number";
      throw withKey(number.signum() > 0 ? Refusal.limit(reason) : Refusal.invalid(reason));
    }
  }

  ByteBuffer base64() {
    try {
      return ByteBuffer.wrap(Base64.getDecoder().decode(text().replaceAll("\\s", "")));
    } catch (IllegalArgumentException e) {
      throw expected("Base64");
    }
  }

  public long durationMs() {
    return parse(Durations::parseMs);
  }

  /** Null for {@code never} or {@code none}. */
  public @Nullable Long durationOrNeverMs() {
    return text().equals("never") || text().equals("none") ? null : durationMs();
  }

  public <E extends Enum<E>> E code(Class<E> type) {
    return parse(text -> Codes.parse(type, text.toLowerCase(Locale.ROOT)));
  }

  /** Reads a scalar's text with a parser whose refusals then get this value's place. */
  public <T> T parse(Function<String, T> parser) {
    String text = text();
    try {
      return parser.apply(text);
    } catch (Refusal refusal) {
      throw withKey(refusal);
    }
  }

  /** Maps, lists and the text of scalars. A null value is the empty string. */
  public Object plain() {
    if (isMapping()) {
      Map<String, Object> members = new LinkedHashMap<>();
      members().forEach((name, member) -> members.put(name, member.plain()));
      return members;
    }
    if (isList()) {
      List<Object> items = new ArrayList<>();
      items().forEach(item -> items.add(item.plain()));
      return items;
    }
    return isNull() ? "" : text();
  }

  /** To be thrown: {@code file:line: key: reason}. */
  public Refusal refusal(String reason) {
    return withKey(Refusal.invalid(reason));
  }

  /** The same refusal, with this value's file and line in front. */
  public Refusal locate(Refusal refusal) {
    return locate(source(), line, refusal);
  }

  static Refusal locate(String source, int line, Refusal refusal) {
    return new Refusal(refusal.code(), source + ":" + line + ": " + refusal.getMessage());
  }

  /** The innermost value on a path of keys. A list's items go by their name or their index. */
  Value nearest(List<String> keys) {
    Value next = keys.isEmpty() ? null : child(keys.get(0));
    return next == null ? this : next.nearest(keys.subList(1, keys.size()));
  }

  Content content() {
    return content;
  }

  private @Nullable Value child(String step) {
    if (!isList()) {
      return isMapping() ? get(step) : null;
    }
    Value found = null;
    List<Value> items = items();
    for (int i = 0; i < items.size(); i++) {
      Value name = items.get(i).isMapping() ? items.get(i).get("name") : null;
      if (step.equals(name == null ? Integer.toString(i) : name.plain())) {
        found = items.get(i);
      }
    }
    return found;
  }

  private Refusal withKey(Refusal refusal) {
    return locate(key.isEmpty() ? refusal : refusal.under(Text.clip(key, 60)));
  }

  private Refusal expected(String wanted) {
    String found = isList() ? "a list" : "keys with values";
    if (content instanceof Scalar scalar) {
      found = scalar.isNull() ? "nothing" : Text.quote(scalar.text());
    }
    return refusal("expected " + wanted + ", found " + found);
  }
}
