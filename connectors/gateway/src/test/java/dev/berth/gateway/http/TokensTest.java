package dev.berth.gateway.http;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.berth.schemas.SetupException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TokensTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          ana secret-0123456789abcdef                                          | :1: expected USER ROLE TOKEN
          ana secret-0123456789abcdef admin                                    | :1: expected the role
          secret/0123456789abcdef admin ana                                    | :1: expected a user's name
          ana admin secret                                                     | :1: expected a token of at least 16
          ana admin sha256:secret-0123456789abcdef                             | :1: expected 64 hexadecimal
          ana admin secret-0123456789abcdef;;bo user secret-0123456789abcdef   | :3: an earlier line
          ; # ana admin secret-0123456789abcdef                                | has no tokens
          """)
  void aBadLineIsNamedAndNeverQuoted(String lines, String cause, @TempDir Path directory)
      throws IOException {
    Path file = Files.writeString(directory.resolve("tokens"), lines.replace(';', '\n'));
    assertThatThrownBy(() -> Tokens.read(file))
        .isInstanceOf(SetupException.class)
        .hasMessageContaining(cause)
        .hasMessageNotContaining("secret")
        .hasNoCause();
  }
}
