package dev.berth.agent;

import dev.berth.agent.driver.TaskSettings;
import org.junit.jupiter.api.BeforeEach;

/** The same stops where the agent has no cgroups, and finds a task's processes in /proc. */
class WatchedStopTest extends StopTest {
  @BeforeEach
  void doWithoutCgroups() {
    node.isolation = TaskSettings.Isolation.NONE;
  }
}
