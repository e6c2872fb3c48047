package dev.berth.schemas.wire;

import dev.berth.avro.Command;
import dev.berth.avro.Condition;
import dev.berth.avro.JobSpec;
import dev.berth.avro.JobType;
import dev.berth.avro.RoleSpec;
import dev.berth.avro.Submit;
import dev.berth.avro.TaskSpec;
import dev.berth.avro.UpdatePolicy;
import java.util.List;
import java.util.Map;
import org.apache.avro.specific.SpecificRecord;

final class Samples {
  static final int ID = 7;
  static final Topics TOPICS = new Topics("berth");

  private Samples() {}

  static Command command() {
    TaskSpec task =
        TaskSpec.newBuilder()
            .setArgv(List.of("python", "träin.py"))
            .setEnv(Map.of("MODE", "fast"))
            .setResources(Map.of("cpu", 2000L, "memory", 1L << 36))
            .build();
    JobSpec job =
        JobSpec.newBuilder()
            .setName("train")
            .setType(JobType.SERVICE)
            .setRoles(List.of(RoleSpec.newBuilder().setName("worker").setTask(task).build()))
            .setAfter(Map.of("prepare", Condition.SUCCESS))
            .setUpdate(UpdatePolicy.newBuilder().build())
            .build();
    return Command.newBuilder()
        .setRequestId("r-1")
        .setSubmit(Submit.newBuilder().setJob(job).build())
        .build();
  }

  static byte[] encoded() {
    return new ValueWriter<>(TOPICS.submissions(), ID).write(command());
  }

  static <T extends SpecificRecord> ValueReader<T> reader(Topic<T> topic) {
    return reader(topic, topic.schema().toString());
  }

  static <T extends SpecificRecord> ValueReader<T> reader(Topic<T> topic, String writerSchema) {
    ValueReader<T> reader = new ValueReader<>(topic);
    reader.learn(SchemaId.of(ID), writerSchema);
    return reader;
  }
}
