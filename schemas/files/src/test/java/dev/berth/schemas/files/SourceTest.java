package dev.berth.schemas.files;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SourceTest {
  private static final char BYTE_ORDER_MARK = 0xfeff;

  @Test
  void readsWhatWindowsSaves() {
    String text = "a: é😀\r\nb: |\r\n  one\r\n  two\r\nc: 1\r\n";
    for (byte[] bytes : List.of((BYTE_ORDER_MARK + text).getBytes(UTF_8), text.getBytes(UTF_16))) {
      Value document = Source.read("f", new ByteArrayInputStream(bytes)).document();

      assertThat(document.plain()).isEqualTo(Map.of("a", "é😀", "b", "one\ntwo\n", "c", "1"));
      assertThat(document.require("c").line()).isEqualTo(5);
    }
  }

  @Test
  void readsJsonThatYamlWouldNot() {
    Value document = new Source("f", "{\n\t\"a\":\"\\/x\",\n\t\"b\":0.10,\"c\":null}").document();

    assertThat(document.require("a").text()).isEqualTo("/x");
    assertThat(document.require("b").text()).isEqualTo("0.10");
    assertThat(document.require("b").line()).isEqualTo(3);
    assertThat(document.get("c")).isNull();
  }

  @Test
  void readsSeveralDocumentsInAnyForm() {
    List<SpecFile> jobs = Samples.read("---\ncommand: a\n---\n# nothing\n---\ncommand: b\n---\n");

    assertThat(jobs).hasSize(2);
    assertThat(Samples.read("{\"command\": \"a\"}\n{\"command\": \"b\"}")).isEqualTo(jobs);
    assertThat(Samples.read("[{\"command\": \"a\"}, {\"command\": \"b\"}]")).isEqualTo(jobs);
    assertThat(Samples.read("{\"command\": \"a\"}\n---\n{\"command\": \"b\"}\n")).isEqualTo(jobs);
  }

  @Test
  void readsYamlThatBeginsLikeJson() {
    assertThat(new Source("f", "{\"a\": 1, b: 2}").document().plain())
        .isEqualTo(Map.of("a", "1", "b", "2"));
    assertThat(new Source("f", "{\"a\": 1} # why").document().plain()).isEqualTo(Map.of("a", "1"));
  }

  @Test
  void whatIsCalledJsonIsHeldToIt() {
    assertThatThrownBy(new Source("f.JSON", "{\"command\": \"a\",\n\"name\": }")::document)
        .hasMessageStartingWith("f.JSON:2: not valid JSON");
    assertThatThrownBy(new Source("body", "{\"command\": \"a\"").asJson()::document)
        .hasMessageStartingWith("body:1: not valid JSON");
  }

  @Test
  void aPairOfSurrogatesMayLieAcrossTheEndOfABuffer() {
    for (String start : List.of("x", "xx")) {
      String text = start + "😀".repeat(3_000);
      assertThat(new Source("f", "a: " + text).document().require("a").text()).isEqualTo(text);
    }
  }

  @Test
  void followsAnchorsAndMergeKeys() {
    Value document = new Source("f", "a: &x {p: 1, q: 2}\nb: {q: 3, <<: *x}\nc: *x").document();

    assertThat(document.require("b").plain()).isEqualTo(Map.of("p", "1", "q", "3"));
    assertThat(document.require("c").plain()).isEqualTo(Map.of("p", "1", "q", "2"));
  }

  /** A semicolon stands for a line break. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          `# nothing`                   | f:1: there is nothing in it
          command: a;name: b;command: c | f:3: duplicate key "command", first given on line 1
          {"command": "a",;"command": 1} | f:2: duplicate key "command"
          {"command": "a"};{"name": }   | f:2: not valid JSON
          command: a;  name: b          | f:2: not valid YAML
          command: "a;name: b           | f:2: not valid YAML: found unexpected end of stream (while scanning a quoted scalar from line 1)
          command: "\\UFFFFFFFF"        | f:1: not valid YAML
          name: a;command: *b           | f:2: "*b" names no anchor
          command: &a [*a]              | f:1: "*a" names no anchor
          command: !!java.io.File a     | f:1: YAML reads
          command: {{a}}                | f:1: expected a plain key
          hello                         | f:1: expected keys with values
          """)
  void refusesWithLineAndCause(String lines, String message) {
    assertThat(Samples.refusal(lines.replace(';', '\n'))).hasMessageStartingWith(message);
  }

  @Test
  void namesCausesThatCannotBeSeen() {
    assertThat(Samples.refusal("name:" + (char) 0xa0 + "a\ncommand: b"))
        .hasMessageEndingWith("line 1 has a no-break space (U+00A0)");
    assertThat(Samples.refusal("{\"command\": \"a\", \"name\": \"b\\t\"}"))
        .hasMessageEndingWith("found \"b\\u0009\"");
  }

  @Test
  void saysWhyAFileCannotBeRead(@TempDir Path directory) {
    assertThatThrownBy(() -> Source.read(directory.resolve("a.yaml")))
        .hasMessageEndingWith("a.yaml: no such file");
    assertThatThrownBy(() -> Source.read(directory)).hasMessageContaining("cannot read it");
    assertThatThrownBy(
            () -> Source.read("f", new ByteArrayInputStream("é: 1".getBytes(ISO_8859_1))))
        .hasMessageContaining("save it as UTF-8");
  }
}
