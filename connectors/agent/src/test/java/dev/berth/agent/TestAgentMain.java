package dev.berth.agent;

import dev.berth.agent.driver.TaskSettings;
import dev.berth.kafka.Connection;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;

/** An agent that a test can kill or freeze. It prints its incarnation, and ends with its stdin. */
final class TestAgentMain {
  private TestAgentMain() {}

  public static void main(String[] args) throws IOException {
    AgentSettings settings =
        AgentSettings.in(Path.of(args[3]))
            .node(args[4])
            .address("127.0.0.1")
            .runAsCaller(true)
            .heartbeatMs(200)
            .runAs(args[5].isEmpty() ? null : args[5])
            .minFreeBytes(64 << 10)
            .runAsSubmitter(Boolean.getBoolean("submitter"))
            .secrets(Optional.ofNullable(System.getProperty("secrets")).map(Path::of).orElse(null))
            .containerEngine(System.getProperty("engine"))
            .isolation(TaskSettings.Isolation.valueOf(System.getProperty("isolation", "AUTO")))
            .build();
    try (Agent agent = Agent.start(new Connection(args[0], args[1], args[2]), settings)) {
      System.out.println(agent.incarnation());
      System.in.readAllBytes();
    }
  }
}
