package dev.berth.schemas.spec;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * One requirement of a Kubernetes label selector. As there, {@code !=} and {@code notin} also match
 * a node that lacks the label, and {@code >} and {@code <} compare whole numbers.
 *
 * @param text as the user wrote it
 */
public record Constraint(String label, Operator operator, List<String> values, String text) {
  /** {@code =} is IN with one value, and {@code !=} is NOT_IN with one. */
  public enum Operator {
    IN,
    NOT_IN,
    EXISTS,
    ABSENT,
    ABOVE,
    BELOW
  }

  public static Constraint parse(String text) {
    return new ConstraintParser(text.strip()).parse();
  }

  /** The requirements of a selector that joins several with commas. */
  public static List<String> split(String selector) {
    List<String> requirements = new ArrayList<>();
    boolean inList = false;
    int start = 0;
    for (int i = 0; i < selector.length(); i++) {
      char c = selector.charAt(i);
      inList = c == '(' || (inList && c != ')');
      if (c == ',' && !inList) {
        Expect.withinLimit("constraints", requirements.size(), Limits.CONSTRAINTS, "constraints");
        requirements.add(selector.substring(start, i).strip());
        start = i + 1;
      }
    }
    requirements.add(selector.substring(start).strip());
    return requirements;
  }

  public boolean matches(Map<String, String> labels) {
    String value = labels.get(label);
    if (value == null) {
      return operator == Operator.NOT_IN || operator == Operator.ABSENT;
    }
    return switch (operator) {
      case IN -> values.contains(value);
      case NOT_IN -> !values.contains(value);
      case EXISTS -> true;
      case ABSENT -> false;
      case ABOVE -> isNumber(value) && Long.parseLong(value) > Long.parseLong(values.get(0));
      case BELOW -> isNumber(value) && Long.parseLong(value) < Long.parseLong(values.get(0));
    };
  }

  /** The distinct values of which a matching node has one; empty if they cannot be listed. */
  public List<String> requiredValues() {
    return operator == Operator.IN ? values : List.of();
  }

  public static boolean isNumber(String value) {
    for (int i = 0; i < value.length(); i++) {
      if (value.charAt(i) < '0' || value.charAt(i) > '9') {
        return false;
      }
    }
    return !value.isEmpty() && value.length() <= 18;
  }
}
