package dev.berth.cli.daemons;

import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.cli.testing.Dev;
import dev.berth.kafka.Connection;
import dev.berth.kafka.Futures;
import dev.berth.streams.Scheduler;
import dev.berth.streams.SchedulerSettings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListTopicsOptions;
import org.apache.kafka.common.config.ConfigResource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The daemons' data is closed to other accounts, and that of {@code berth dev} is on the disk. */
class DataTest {
  private static final String OPEN = "rwxr-xr-x";
  private static final String PRIVATE = "rwx------";
  private static final String PASSABLE = "rwx--x--x";

  @TempDir Path directory;

  private static String mode(Path path) throws IOException {
    return PosixFilePermissions.toString(Files.getPosixFilePermissions(path));
  }

  private Path open(String name) throws IOException {
    return Files.setPosixFilePermissions(
        Files.createDirectories(directory.resolve(name)), PosixFilePermissions.fromString(OPEN));
  }

  private static Connection connection(String prefix) {
    return new Connection(Dev.shared().kafka(), Dev.shared().registry(), prefix);
  }

  @Test
  void devFlushesEveryRecordOfEveryTopic() {
    try (Admin admin = connection("berth").admin()) {
      List<ConfigResource> topics =
          Futures.join(admin.listTopics(new ListTopicsOptions().listInternal(true)).names())
              .stream()
              .map(name -> new ConfigResource(ConfigResource.Type.TOPIC, name))
              .toList();

      assertThat(topics)
          .extracting(ConfigResource::name)
          .contains("__transaction_state", "__consumer_offsets", "_berth_schemas", "berth.status")
          .anyMatch(name -> name.endsWith("-changelog"));
      assertThat(Futures.join(admin.describeConfigs(topics).all()).values())
          .extracting(config -> config.get("flush.messages").value())
          .containsOnly("1");
    }
  }

  @Test
  void eachPartOfDevsDirectoryIsClosedByItself() throws IOException {
    for (String part : List.of("kafka", "kafka/logs", "scheduler", "scheduler/berth.scheduler")) {
      assertThat(mode(Dev.shared().data().resolve(part))).as(part).isEqualTo(PRIVATE);
    }
  }

  @Test
  void anOpenDirectoryIsClosedButForTheWayToOtherUsersTasks() throws IOException {
    Path home = open("data");
    Path kafka = open("data/kafka");

    DataModes.closeHome(home, false);
    assertThat(List.of(mode(home), mode(kafka))).containsOnly(PRIVATE);

    DataModes.closeHome(home, true);
    DataModes.closeHome(home, false);
    assertThat(mode(home)).isEqualTo(PASSABLE);

    Path agent = open("data/agents/second");
    DataModes.closeAgent(agent);
    DataModes.closeHome(open("data"), false);
    assertThat(List.of(mode(home), mode(agent))).containsOnly(PASSABLE);
  }

  @Test
  void theWayToTasksIsPassableWhateverTheUmask() throws IOException {
    Path home = directory.resolve("new/data");
    Path agents = home.resolve("agents");
    DataModes.closeHome(home, true);
    DataModes.closeAgent(agents.resolve("second"));
    assertThat(List.of(mode(home.getParent()), mode(home), mode(agents))).containsOnly(PASSABLE);

    Files.setPosixFilePermissions(agents, PosixFilePermissions.fromString(PRIVATE));
    DataModes.closeHome(home, true);
    assertThat(mode(agents)).isEqualTo(PASSABLE);
  }

  @Test
  void aDirectoryWithOtherContentKeepsItsModeAndHidesTheStores() throws IOException {
    Path project = open("project");
    Path sources = open("project/src");
    Path store = open("project/modes.scheduler/0_0");

    DataModes.closeHome(project, false);
    DataModes.closeAgent(project);
    Scheduler.start(connection("modes"), new SchedulerSettings(project, 1, 1, 0)).close();

    assertThat(List.of(mode(project), mode(sources))).containsOnly(OPEN);
    assertThat(mode(store.resolve(".."))).isEqualTo(PRIVATE);
  }
}
