package dev.berth.schemas.spec;

import dev.berth.schemas.spec.Constraint.Operator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Reads one {@link Constraint} in a single pass, since the engine does so for each submission. */
final class ConstraintParser {
  private static final String DELIMITERS = " =!<>(),\"'";

  private final String text;
  private int position;

  ConstraintParser(String text) {
    this.text = text;
  }

  Constraint parse() {
    boolean negated = take("!");
    String label = word();
    Names.checkLabel("label", label);
    Constraint constraint =
        atEnd() || negated
            ? new Constraint(label, negated ? Operator.ABSENT : Operator.EXISTS, List.of(), text)
            : comparison(label);
    require(atEnd());
    return constraint;
  }

  private Constraint comparison(String label) {
    if (take("==") || take("=")) {
      return new Constraint(label, Operator.IN, List.of(word()), text);
    } else if (take("!=")) {
      return new Constraint(label, Operator.NOT_IN, List.of(word()), text);
    } else if (take(">")) {
      return new Constraint(label, Operator.ABOVE, number(), text);
    } else if (take("<")) {
      return new Constraint(label, Operator.BELOW, number(), text);
    }
    Operator operator = take("not") ? Operator.NOT_IN : Operator.IN;
    require(take("in") && take("("));
    Set<String> values = new LinkedHashSet<>();
    do {
      values.add(word());
    } while (take(","));
    require(take(")"));
    return new Constraint(label, operator, List.copyOf(values), text);
  }

  private List<String> number() {
    String number = word();
    require(Constraint.isNumber(number));
    return List.of(number);
  }

  private String word() {
    skipSpaces();
    int start = position;
    while (position < text.length() && DELIMITERS.indexOf(text.charAt(position)) < 0) {
      require(!Text.isControl(text.charAt(position)));
      position++;
    }
    require(position > start);
    return text.substring(start, position);
  }

  private boolean take(String token) {
    skipSpaces();
    boolean found = text.startsWith(token, position);
    if (found) {
      position += token.length();
    }
    return found;
  }

  private boolean atEnd() {
    skipSpaces();
    return position == text.length();
  }

  private void skipSpaces() {
    while (position < text.length() && text.charAt(position) == ' ') {
      position++;
    }
  }

  private void require(boolean met) {
    if (!met) {
      throw Refusal.invalid(
          "expected a constraint like \"zone = a\", \"disk != hdd\" or \"zone in (a, b)\", found "
              + Text.quote(text));
    }
  }
}
