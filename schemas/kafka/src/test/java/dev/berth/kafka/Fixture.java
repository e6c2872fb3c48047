package dev.berth.kafka;

import dev.berth.avro.Command;
import dev.berth.avro.JobSpec;
import dev.berth.avro.Submit;
import dev.berth.avro.TaskSpec;
import dev.berth.embedded.SharedKafka;
import java.time.Duration;

/** Installations on the shared broker, and commands to send to them. */
public final class Fixture {
  public static final Duration PATIENCE = Duration.ofSeconds(60);

  private Fixture() {}

  /** One with no topics yet. */
  public static Connection empty() {
    return new Connection(SharedKafka.bootstrap(), SharedKafka.registry(), SharedKafka.newPrefix());
  }

  public static Connection installed(int partitions) {
    Connection connection = empty();
    TopicSetup.create(connection, partitions, 1);
    return connection;
  }

  public static JobSpec job(String name) {
    TaskSpec task = TaskSpec.newBuilder().setCommand("true").build();
    return JobSpec.newBuilder().setName(name).setTask(task).build();
  }

  public static Command submit(String pool, String job) {
    Submit submit = Submit.newBuilder().setJob(job(job)).build();
    return Command.newBuilder().setPool(pool).setSubmit(submit).build();
  }
}
