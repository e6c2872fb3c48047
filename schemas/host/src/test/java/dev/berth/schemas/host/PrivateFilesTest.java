package dev.berth.schemas.host;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PrivateFilesTest {
  @TempDir Path home;

  private static String mode(Path path) throws IOException {
    return PosixFilePermissions.toString(Files.getPosixFilePermissions(path));
  }

  private static Path open(Path path) throws IOException {
    return Files.setPosixFilePermissions(path, PosixFilePermissions.fromString("rwxr-xr-x"));
  }

  @Test
  void newOnesArePrivateAndTheirParentsOrdinary() throws IOException {
    assertThat(mode(PrivateFiles.directory(home.resolve("a/b")))).isEqualTo("rwx------");
    assertThat(mode(PrivateFiles.file(home.resolve("a/c")))).isEqualTo("rw-------");
    assertThat(mode(home.resolve("a"))).isEqualTo(mode(Files.createDirectory(home.resolve("d"))));
  }

  @Test
  void existingOnesAreClosedAndKeepTheirContent() throws IOException {
    Path file = open(Files.writeString(open(home).resolve("file"), "kept"));

    assertThat(mode(PrivateFiles.file(file))).isEqualTo("rwx------");
    assertThat(mode(PrivateFiles.directory(home))).isEqualTo("rwx------");
    assertThat(file).hasContent("kept");
  }
}
