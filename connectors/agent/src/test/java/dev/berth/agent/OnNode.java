package dev.berth.agent;

import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test a node of its own. */
abstract class OnNode {
  TestNode node;

  @BeforeEach
  void createNode(@TempDir Path directory) {
    node = new TestNode(directory);
  }

  @AfterEach
  void removeNode() {
    node.close();
  }
}
