package dev.berth.schemas.spec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ConstraintTest {
  private static final Map<String, String> LABELS = Map.of("zone", "a", "example.com/cores", "16");

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "zone = a | true",
        "zone==b | false",
        "zone != a | false",
        "disk != hdd | true",
        "zone in (a, b) | true",
        "zone in(b) | false",
        "disk in (ssd) | false",
        "zone notin (a,b) | false",
        "disk not in (hdd) | true",
        "zone | true",
        "disk | false",
        "!zone | false",
        "! disk | true",
        "example.com/cores > 9 | true",
        "example.com/cores < 16 | false",
        "zone > 1 | false"
      })
  void matchesLikeALabelSelector(String text, boolean matches) {
    assertThat(Constraint.parse(text).matches(LABELS)).isEqualTo(matches);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "zone =",
        "= a",
        "zone in ()",
        "zone in (a",
        "zone in a",
        "zone = a b",
        "!zone = a",
        "zone = 'a'",
        "zone > a",
        "zone is a",
        "zone = a\0",
        "a=b,c=d"
      })
  void refuses(String text) {
    assertThatExceptionOfType(Refusal.class).isThrownBy(() -> Constraint.parse(text));
  }

  @Test
  void listsTheValuesThatANodeMustHave() {
    assertThat(Constraint.parse("zone in (b, a, b)").requiredValues()).containsExactly("b", "a");
    assertThat(Constraint.parse("node = n1").requiredValues()).containsExactly("n1");
    assertThat(Constraint.parse("node != n1").requiredValues()).isEmpty();
  }

  @Test
  void splitsASelectorOutsideItsLists() {
    assertThat(Constraint.split("zone in (a, b), !gpu,x=y"))
        .containsExactly("zone in (a, b)", "!gpu", "x=y");
  }
}
