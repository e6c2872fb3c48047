package dev.berth.importers;

import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.schemas.files.Source;
import dev.berth.schemas.files.SpecFile;
import dev.berth.schemas.spec.Refusal;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Damages the sample files at random. Each result must be refused in one clean line that names the
 * file, or be read as something that can be written and read again. {@code -Dfuzz.rounds} runs
 * more.
 */
class FileFuzzTest {
  private static final int ROUNDS = Integer.getInteger("fuzz.rounds", 600);
  private static final List<String> PIECES =
      List.of(
          "",
          " ",
          "\n",
          "\r",
          "\t",
          "\0",
          "\033",
          ":",
          ": ",
          "- ",
          ",",
          "[",
          "]",
          "{",
          "}",
          "\"",
          "'",
          "\\",
          "\\U",
          "\\x",
          "#",
          "&a ",
          "*a",
          "!",
          "!!",
          "<<: ",
          "? ",
          "|",
          ">",
          "---\n",
          "%",
          "~",
          "null",
          "-1",
          "0",
          "1e999999999",
          "99999999999999999999",
          "NaN",
          ".",
          "/",
          "*",
          "(",
          ")",
          "é",
          "😀",
          "<",
          "&",
          "w",
          "=",
          "[]",
          "{}",
          "100",
          "0.0001",
          "never",
          "root");

  @ParameterizedTest
  @ValueSource(
      strings = {
        "files/jobs.yaml",
        "files/job.json",
        "files/pool.yaml",
        "imports/capacity-scheduler.xml",
        "imports/mappings-and-labels.xml",
        "imports/queues.yaml"
      })
  void damageIsRefusedOrUnderstood(String resource) {
    Source sample = Samples.source(resource);
    Random random = new Random(resource.hashCode());
    int understood = 0;
    for (int round = 0; round < ROUNDS; round++) {
      Source damaged = new Source(sample.name(), damage(sample.text(), random));
      List<? extends SpecFile> files;
      try {
        files =
            resource.startsWith("imports")
                ? PoolImport.from(damaged).pools()
                : SpecFile.readAll(damaged);
      } catch (Refusal refusal) {
        assertThat(refusal.getMessage())
            .startsWith(sample.name() + ":")
            .doesNotContainPattern("\\p{Cc}");
        continue;
      } catch (RuntimeException e) {
        throw new AssertionError("crashed on:\n" + damaged.text(), e);
      }
      for (SpecFile file : files) {
        SpecFile again = SpecFile.from(new Source("written", file.toYaml()).document());
        assertThat(again.toTree()).as(damaged.text()).isEqualTo(file.toTree());
      }
      understood++;
    }
    assertThat(understood).isBetween(ROUNDS / 100, ROUNDS - ROUNDS / 100);
  }

  private static String damage(String sample, Random random) {
    StringBuilder text = new StringBuilder(sample);
    for (int edits = 1 + random.nextInt(2); edits > 0 && !text.isEmpty(); edits--) {
      int start = random.nextInt(text.length());
      String piece = PIECES.get(random.nextInt(PIECES.size()));
      switch (random.nextInt(8)) {
        case 0 -> text.setLength(start);
        case 1 ->
            text.insert(random.nextInt(text.length()), text.substring(start, end(text, start, 80)));
        case 2, 3 -> text.replace(start, end(text, start, random.nextInt(6)), piece);
        default -> replaceNextValue(text, start, piece);
      }
    }
    return text.toString();
  }

  /** Leaves the syntax whole, so that the damage reaches the checks behind it. */
  private static void replaceNextValue(StringBuilder text, int from, String piece) {
    String opener = text.charAt(0) == '<' ? "<value>" : ": ";
    int start = text.indexOf(opener, from) + opener.length();
    if (start >= opener.length()) {
      int end = start;
      while (end < text.length() && ",}<\n".indexOf(text.charAt(end)) < 0) {
        end++;
      }
      text.replace(start, end, piece);
    }
  }

  private static int end(StringBuilder text, int start, int length) {
    return Math.min(text.length(), start + length);
  }
}
