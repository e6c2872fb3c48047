package dev.berth.schemas.state;

import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.avro.state.StoredEntry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.avro.Schema;
import org.apache.avro.SchemaCompatibility;
import org.apache.avro.SchemaFormatter;
import org.apache.avro.SchemaNormalization;
import org.junit.jupiter.api.Test;

class StateCodecTest {
  private static final Schema TODAY = StoredEntry.getClassSchema();

  private final List<Schema> formats = StateCodec.formats();

  @Test
  void everyFormatCanBeRead() {
    assertThat(formats)
        .isNotEmpty()
        .allSatisfy(
            format ->
                assertThat(
                        SchemaCompatibility.checkReaderWriterCompatibility(TODAY, format)
                            .getResult()
                            .getIncompatibilities())
                    .isEmpty());
  }

  /** Otherwise the next release could not read what this one writes. */
  @Test
  void todaysSchemaIsTheLastFormat() throws IOException {
    String last = SchemaNormalization.toParsingForm(formats.get(formats.size() - 1));
    boolean shipped = last.equals(SchemaNormalization.toParsingForm(TODAY));
    int number = StateCodec.FIRST_FORMAT + formats.size();
    Path next = Path.of("src/main/resources/dev/berth/schemas/state", number + ".avsc");
    if (!shipped && Boolean.getBoolean("berth.publish")) {
      Files.writeString(next, SchemaFormatter.format("json/inline", TODAY) + "\n");
      return;
    }
    assertThat(shipped)
        .withFailMessage(
            "the state changed; run this test with -Dberth.publish=true to add " + next)
        .isTrue();
  }
}
