package dev.berth.schemas;

import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.schemas.wire.Topic;
import dev.berth.schemas.wire.Topics;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.avro.SchemaCompatibility;
import org.apache.avro.SchemaFormatter;
import org.apache.avro.SchemaNormalization;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Every version of a topic's schema is kept as {@code published/RECORD/N.avsc}, and is never
 * edited. Programs built on any of them must be able to exchange records with today's, in both
 * directions.
 */
class PublishedSchemasTest {
  private static final Path PUBLISHED = Path.of("src/test/resources/published");

  static Stream<Schema> schemas() {
    return new Topics(Topics.DEFAULT_PREFIX).all().stream().map(Topic::schema).distinct();
  }

  @ParameterizedTest(name = "schema {index}")
  @MethodSource("schemas")
  void isCompatibleWithEveryPublishedVersionAndIsOneOfThem(Schema today) throws IOException {
    List<Schema> versions = versions(today.getName());
    for (Schema published : versions) {
      assertThat(faults(today, published)).as("reading an older %s", today.getName()).isEmpty();
      assertThat(faults(published, today)).as("an older reader of %s", today.getName()).isEmpty();
    }
    Path next = PUBLISHED.resolve(today.getName()).resolve((versions.size() + 1) + ".avsc");
    boolean isPublished =
        versions.stream()
            .map(SchemaNormalization::toParsingForm)
            .toList()
            .contains(SchemaNormalization.toParsingForm(today));
    if (!isPublished && Boolean.getBoolean("berth.publish")) {
      Files.createDirectories(next.getParent());
      Files.writeString(next, SchemaFormatter.format("json/inline", today) + "\n");
      return;
    }
    assertThat(isPublished)
        .withFailMessage(
            "%s changed; run this test with -Dberth.publish=true to add %s", today.getName(), next)
        .isTrue();
  }

  private static List<Schema> versions(String record) throws IOException {
    List<Schema> versions = new ArrayList<>();
    while (true) {
      Path file = PUBLISHED.resolve(record).resolve((versions.size() + 1) + ".avsc");
      if (!Files.exists(file)) {
        return versions;
      }
      versions.add(new Schema.Parser().parse(file.toFile()));
    }
  }

  private static List<String> faults(Schema reader, Schema writer) {
    return SchemaCompatibility.checkReaderWriterCompatibility(reader, writer)
        .getResult()
        .getIncompatibilities()
        .stream()
        .map(fault -> fault.getType() + " at " + fault.getLocation() + ": " + fault.getMessage())
        .toList();
  }
}
