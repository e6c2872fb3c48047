package dev.berth.schemas.host;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DirectoryLockTest {
  @Test
  void hasOneHolderUnderAnyNameUntilThatOneCloses(@TempDir Path root) throws IOException {
    Path data = Files.createDirectory(root.resolve("data"));
    Path link = Files.createSymbolicLink(root.resolve("link"), data);
    DirectoryLock first = DirectoryLock.tryTake(data, "lock").orElseThrow();
    assertThat(DirectoryLock.tryTake(link, "lock")).isEmpty();
    first.close();

    try (DirectoryLock second = DirectoryLock.tryTake(link, "lock").orElseThrow()) {
      first.close();
      assertThat(DirectoryLock.tryTake(data, "lock")).isEmpty();
    }
  }
}
