package dev.berth.schemas.files;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.berth.schemas.spec.Refusal;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;

/** The sample files of the tests, and short ways to read others. */
final class Samples {
  private Samples() {}

  static Source source(String resource) {
    try (InputStream in = Samples.class.getResourceAsStream("/" + resource)) {
      return Source.read(resource.substring(resource.indexOf('/') + 1), in);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static List<SpecFile> read(String text) {
    return SpecFile.readAll(new Source("f", text));
  }

  static Refusal refusal(String text) {
    Refusal refusal = catchThrowableOfType(Refusal.class, () -> read(text));
    assertThat(refusal).as("the refusal of %.100s", text).isNotNull();
    return refusal;
  }
}
